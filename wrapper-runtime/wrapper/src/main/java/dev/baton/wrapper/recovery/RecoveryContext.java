package dev.baton.wrapper.recovery;

import dev.baton.engine.client.Accounts;
import dev.baton.engine.client.Control;
import dev.baton.engine.client.Faults;
import dev.baton.engine.client.JobInfo;
import dev.baton.engine.client.Slot;
import dev.baton.engine.io.Clock;
import dev.baton.engine.io.Log;
import dev.baton.shims.os.Platform;
import dev.baton.wrapper.process.ProcessRunner;

/** What running a process task through the recovery rule works with. */
public record RecoveryContext(
        Slot slot,
        Platform platform,
        JobInfo info,
        Log log,
        Clock clock,
        Control control,
        Accounts accounts,
        Faults faults,
        ProcessRunner runner,
        AssignedGpu gpu,
        RecordStore records,
        JobFiles files) {}
