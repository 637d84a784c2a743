<!-- Two ordinary programs in turn. The first saves its work and reports progress, and the second reads its result. -->
<job_desc>
  <task>
    <application>squares</application>
    <command_line>60</command_line>
    <checkpoint_filename>squares.state</checkpoint_filename>
    <fraction_done_filename>progress</fraction_done_filename>
    <weight>20</weight>
  </task>
  <task>
    <application>report</application>
    <stdin_filename>squares.state</stdin_filename>
    <stdout_filename>result.txt</stdout_filename>
  </task>
</job_desc>
