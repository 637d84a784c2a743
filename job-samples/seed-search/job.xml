<!-- Finds the seeds for which Java's Random starts with a run of zeros. There is no host code. -->
<job_desc>
  <kernel_task>
    <param name="first" type="ulong" default="0"/>
    <param name="count" type="ulong" default="1e9"/>
    <param name="zeros" type="int" default="6"/>
    <source>seeds.cl</source>
    <build_options>-DZEROS=$zeros</build_options>
    <hits name="found" type="ulong" output="seeds.txt"/>
    <range first="$first" count="$count"/>
    <launch kernel="search" global="$COUNT" round_up="1" args="$FROM $COUNT found found.counter found.capacity"/>
  </kernel_task>
</job_desc>
