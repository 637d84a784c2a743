<!-- Heat spreading from a hot disc on a plate of 256 by 256 cells. There is no host code. -->
<job_desc>
  <kernel_task>
    <source>heat.cl</source>
    <buffer name="now" type="int" count="65536" output="plate.npy"/>
    <buffer name="next" type="int" count="65536" scratch="1"/>
    <setup>
      <launch kernel="ignite" global="256 256" args="now 40"/>
    </setup>
    <steps>20000</steps>
    <launch kernel="diffuse" global="256 256" args="now next"/>
    <launch kernel="diffuse" global="256 256" args="next now"/>
  </kernel_task>
</job_desc>
