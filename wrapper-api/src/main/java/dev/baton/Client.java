package dev.baton;

import java.net.URI;
import java.util.Optional;
import java.util.OptionalInt;

/** The BOINC client. With none, queries give neutral answers and nothing is sent. */
public interface Client {
    /** What the client allows a sporadic app to do. */
    enum Sporadic {
        /** The client has said nothing. */
        NONE,
        /** Computing is suspended, or other work comes first. */
        DONT_COMPUTE,
        /** The app could compute, if it asked to. */
        COULD_COMPUTE,
        /** The app may compute. */
        COMPUTING
    }

    /**
     * What the client last said.
     *
     * @param suspended whether the job should pause
     * @param stopping whether the job should end, for a quit, an abort, a signal or a client that has gone
     * @param networkSuspended whether the volunteer has turned network use off
     * @param workingSet the job's memory use in bytes, as the client measures it
     * @param maxWorkingSet the memory in bytes that the client allows
     * @param sporadic what a sporadic app may do
     */
    record Status(
            boolean suspended,
            boolean stopping,
            boolean networkSuspended,
            long workingSet,
            long maxWorkingSet,
            Sporadic sporadic) {}

    /** Whether the job runs with no client. */
    boolean standalone();

    /** The contents of {@code init_data.xml}, read again if it has changed. */
    InitData initData();

    /** What the client last said. */
    Status status();

    /** Queues a message for the project's server, durably. The body goes as it is, so it may be XML. */
    void trickleUp(String variety, String body);

    /** Takes the oldest message from the project's server, if one is waiting. A restart before the next checkpoint gives it again. */
    Optional<String> trickleDown();

    /** Starts uploading an output file that is complete, and so not an appended one, while the job goes on. */
    void upload(String logicalName);

    /** How an upload ended: 0 for success, else BOINC's error number. Empty until it has ended. */
    OptionalInt uploadStatus(String logicalName);

    /** Says whether the app is waiting for a network connection. */
    void wantNetwork(boolean wanted);

    /** Says whether a sporadic app wants to compute. */
    void wantToCompute(boolean wanted);

    /** Gives the address that the "Show graphics" button opens. */
    void webGraphics(URI address);

    /** Gives the {@code host:port} that the "Show VM console" button opens. */
    void remoteDesktop(String address);

    /** Reports floating-point and integer operations done so far, for projects that grant credit by them. */
    void operations(double floatingPoint, double integer);

    /** The same as rates, per second of CPU time. */
    void operationsPerCpuSecond(double floatingPoint, double integer);

    /** Reports the job's memory use in bytes, where the client cannot measure it, as with a virtual machine. */
    void workingSet(long bytes);

    /** Counts another process as part of this job, when the client measures its memory and CPU use. */
    void otherProcess(long pid);

    /** Runs an action about once a second until the job closes. All such actions share one thread of their own. */
    void everySecond(Runnable action);
}
