<!--
  An OpenCL program that refuses another device's restart file. Baton starts it over when that happens.
  Build it first: cc -O2 -o collatz collatz.c -lOpenCL
-->
<job_desc>
  <task>
    <application>collatz</application>
    <command_line>$OPENCL_PLATFORM_INDEX $OPENCL_DEVICE_INDEX</command_line>
    <stdout_filename>result.txt</stdout_filename>
    <checkpoint_filename>restart</checkpoint_filename>
    <fraction_done_filename>progress</fraction_done_filename>
  </task>
</job_desc>
