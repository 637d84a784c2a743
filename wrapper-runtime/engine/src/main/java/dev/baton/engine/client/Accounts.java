package dev.baton.engine.client;

import dev.baton.InitData;
import dev.baton.engine.io.Text;
import dev.baton.engine.xml.XmlText;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;

/** The job's progress and times, as the client is told them. */
public final class Accounts {
    /** A longer gap between two ticks means that the computer slept or this process was stopped. */
    private static final long MAX_TICK = 2_000_000_000;

    private final DoubleSupplier ownCpu;
    private final Map<String, String> extras = new TreeMap<>();
    private double cpuBefore;
    private double elapsedBefore;
    private double childCpu;
    private double countedOwnCpu;
    private double ownCpuSince = -1;
    private double checkpointCpu;
    private double fraction;
    private volatile long runningNanos;
    private volatile boolean changed;
    private volatile boolean usesGpu;

    Accounts(InitData data, DoubleSupplier ownCpu) {
        this.ownCpu = ownCpu;
        checkpointCpu = data.number("wu_cpu_time", 0);
        carryOver(checkpointCpu, data.number("starting_elapsed_time", 0));
    }

    /** Takes the times of earlier starts, if they are more than is known already. That is no checkpoint. */
    public synchronized void carryOver(double cpu, double elapsed) {
        cpuBefore = Math.max(cpuBefore, cpu);

        elapsedBefore = Math.max(elapsedBefore, elapsed);
    }

    /** Says whether this process is now doing the job's work itself, and not only watching over others. */
    public synchronized void countOwnCpu(boolean on) {
        double now = ownCpu.getAsDouble();
        countedOwnCpu += ownCpuSince < 0 ? 0 : now - ownCpuSince;
        ownCpuSince = on ? now : -1;
    }

    public synchronized void childCpu(double seconds) {
        changed |= seconds != childCpu;
        childCpu = seconds;
    }

    public synchronized double cpu() {
        return cpuBefore + cpuThisStart();
    }

    public synchronized double cpuThisStart() {
        return childCpu + countedOwnCpu + (ownCpuSince < 0 ? 0 : ownCpu.getAsDouble() - ownCpuSince);
    }

    /** Tells the client of a durable checkpoint, which it knows by this time having changed. */
    public synchronized void checkpointed(double cpuAtCheckpoint) {
        checkpointCpu = Math.max(cpuAtCheckpoint, checkpointCpu + 1e-6);
        changed = true;
    }

    public synchronized void fraction(double value) {
        if (!Double.isNaN(value) && value != fraction) {
            fraction = Math.max(0, Math.min(1, value));
            changed = true;
        }
    }

    public synchronized double fraction() {
        return fraction;
    }

    /** Adds a field to every later status message. */
    public synchronized void extra(String tag, Object value) {
        changed |= !value.toString().equals(extras.put(tag, value.toString()));
    }

    /** The seconds for which this start has run, without suspensions or sleep. */
    public double running() {
        return runningNanos / 1e9;
    }

    public synchronized double elapsed() {
        return elapsedBefore + running();
    }

    /** Says whether the job runs on a GPU. */
    public void usesGpu(boolean uses) {
        usesGpu = uses;
    }

    /** For a GPU job that has run, the share of a core that it used, as a volunteer would write it into app_config.xml. */
    Optional<String> cpuShare() {
        if (!usesGpu || running() == 0) {
            return Optional.empty();
        }
        // Running time is counted in whole ticks, and a start can be shorter than one.
        double share = Math.max(0.01, cpuThisStart() / (running() + Timers.TICK_NANOS / 1e9));
        return Optional.of("share of a core used in " + Text.fixed(running(), 1) + " s, for app_config.xml: <cpu_usage>"
                + Text.fixed(share, 2) + "</cpu_usage>");
    }

    synchronized void ran(long nanos) {
        runningNanos += Math.min(nanos, MAX_TICK);
    }

    boolean changed() {
        return changed;
    }

    synchronized String message(double first, double last) {
        changed = false;
        StringBuilder message = new StringBuilder("<current_cpu_time>");
        message.append(Text.fixed(Math.max(cpu(), checkpointCpu), 6))
                .append("</current_cpu_time>\n<checkpoint_cpu_time>");
        message.append(Text.fixed(checkpointCpu, 6)).append("</checkpoint_cpu_time>\n<fraction_done>");
        message.append(Text.fixed(first + fraction * (last - first), 6)).append("</fraction_done>\n");
        for (Map.Entry<String, String> extra : extras.entrySet()) {
            message.append(XmlText.element(extra.getKey(), extra.getValue()));
        }
        return message.toString();
    }
}
