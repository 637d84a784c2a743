<!--
  The shape that GPU projects use on Windows. The program refuses another device's restart file, and Baton starts it over.
  Build it first: x86_64-w64-mingw32-gcc -O2 -o walk.exe walk.c
-->
<job_desc>
  <task>
    <application>walk.exe</application>
    <command_line>--device $GPU_DEVICE_NUM</command_line>
    <setenv>PATH=$PWD;$PWD\bin;C:\Windows\system32;C:\Windows</setenv>
    <setenv>SystemRoot=C:\Windows</setenv>
    <setenv>TMP=$PWD</setenv>
    <stdout_filename>result.txt</stdout_filename>
    <checkpoint_filename>restart.chk</checkpoint_filename>
    <fraction_done_filename>progress</fraction_done_filename>
  </task>
</job_desc>
