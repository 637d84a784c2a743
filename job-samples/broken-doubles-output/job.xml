<!-- Broken on purpose, to show what "baton rehearse" catches: see the script. -->
<job_desc>
  <task>
    <application>rows</application>
    <stdout_filename>rows.txt</stdout_filename>
    <fraction_done_filename>progress</fraction_done_filename>
  </task>
</job_desc>
