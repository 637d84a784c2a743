<job_desc>
  <task><application>/bin/sh</application><command_line>-c "echo first >>log"</command_line></task>
  <task>
    <application>/bin/sh</application><command_line>fussy.sh $GPU_DEVICE_NUM</command_line>
    <checkpoint_filename>restart</checkpoint_filename><fraction_done_filename>done</fraction_done_filename>
  </task>
  <kernel_task>
    <source>sum.cl</source><buffer name="x" type="long" count="1" output="sum"/>
    <steps>10</steps><launch kernel="sum" global="1" args="x $STEP"/>
  </kernel_task>
</job_desc>
