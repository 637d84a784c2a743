package dev.baton.shims.windows;

import com.sun.jna.Structure;
import java.util.List;

/** The structures of 64-bit Windows, with the fields of its headers. Handles and pointers are longs. */
public final class Structures {
    private Structures() {}

    private static List<String> fields(String names) {
        return List.of(names.split(" ", -1));
    }

    /** {@code SECURITY_ATTRIBUTES}. */
    public static final class SecurityAttributes extends Structure {
        public int length;
        public long securityDescriptor;
        public int inheritHandle;

        @Override
        protected List<String> getFieldOrder() {
            return fields("length securityDescriptor inheritHandle");
        }
    }

    /** {@code STARTUPINFOEXW}. */
    public static final class StartupInfo extends Structure {
        public int cb;
        public long reserved;
        public long desktop;
        public long title;
        public int x;
        public int y;
        public int xSize;
        public int ySize;
        public int xCountChars;
        public int yCountChars;
        public int fillAttribute;
        public int flags;
        public short showWindow;
        public short reserved2Size;
        public long reserved2;
        public long stdInput;
        public long stdOutput;
        public long stdError;
        public long attributeList;

        @Override
        protected List<String> getFieldOrder() {
            return fields("cb reserved desktop title x y xSize ySize xCountChars yCountChars fillAttribute flags"
                    + " showWindow reserved2Size reserved2 stdInput stdOutput stdError attributeList");
        }
    }

    /** {@code PROCESS_INFORMATION}. */
    public static final class ProcessInformation extends Structure {
        public long process;
        public long thread;
        public int processId;
        public int threadId;

        @Override
        protected List<String> getFieldOrder() {
            return fields("process thread processId threadId");
        }
    }

    /** {@code PROCESS_MEMORY_COUNTERS}. */
    public static final class MemoryCounters extends Structure {
        public int cb;
        public int pageFaultCount;
        public long peakWorkingSetSize;
        public long workingSetSize;
        public long[] poolQuotas = new long[4];
        public long pagefileUsage;
        public long peakPagefileUsage;

        @Override
        protected List<String> getFieldOrder() {
            return fields(
                    "cb pageFaultCount peakWorkingSetSize workingSetSize poolQuotas pagefileUsage peakPagefileUsage");
        }
    }

    /** {@code BY_HANDLE_FILE_INFORMATION}. */
    public static final class FileInformation extends Structure {
        public int attributes;
        public int creationTimeLow;
        public int creationTimeHigh;
        public int accessTimeLow;
        public int accessTimeHigh;
        public int writeTimeLow;
        public int writeTimeHigh;
        public int volumeSerialNumber;
        public int sizeHigh;
        public int sizeLow;
        public int numberOfLinks;
        public int indexHigh;
        public int indexLow;

        @Override
        protected List<String> getFieldOrder() {
            return fields("attributes creationTimeLow creationTimeHigh accessTimeLow accessTimeHigh writeTimeLow"
                    + " writeTimeHigh volumeSerialNumber sizeHigh sizeLow numberOfLinks indexHigh indexLow");
        }
    }

    /** {@code JOBOBJECT_EXTENDED_LIMIT_INFORMATION}. */
    public static final class JobLimits extends Structure {
        public long perProcessUserTimeLimit;
        public long perJobUserTimeLimit;
        public int limitFlags;
        public long minimumWorkingSetSize;
        public long maximumWorkingSetSize;
        public int activeProcessLimit;
        public long affinity;
        public int priorityClass;
        public int schedulingClass;
        public long[] ioCounters = new long[6];
        public long processMemoryLimit;
        public long jobMemoryLimit;
        public long peakProcessMemoryUsed;
        public long peakJobMemoryUsed;

        @Override
        protected List<String> getFieldOrder() {
            return fields("perProcessUserTimeLimit perJobUserTimeLimit limitFlags minimumWorkingSetSize"
                    + " maximumWorkingSetSize activeProcessLimit affinity priorityClass schedulingClass ioCounters"
                    + " processMemoryLimit jobMemoryLimit peakProcessMemoryUsed peakJobMemoryUsed");
        }
    }

    /** {@code JOBOBJECT_BASIC_ACCOUNTING_INFORMATION}. Times are in units of 100 ns. */
    public static final class JobAccounting extends Structure {
        public long totalUserTime;
        public long totalKernelTime;
        public long thisPeriodTotalUserTime;
        public long thisPeriodTotalKernelTime;
        public int totalPageFaultCount;
        public int totalProcesses;
        public int activeProcesses;
        public int totalTerminatedProcesses;

        @Override
        protected List<String> getFieldOrder() {
            return fields("totalUserTime totalKernelTime thisPeriodTotalUserTime thisPeriodTotalKernelTime"
                    + " totalPageFaultCount totalProcesses activeProcesses totalTerminatedProcesses");
        }
    }

    /** {@code JOBOBJECT_BASIC_PROCESS_ID_LIST}. */
    public static final class JobProcessIds extends Structure {
        public int assigned;
        public int listed;
        public long[] ids;

        JobProcessIds(int room) {
            ids = new long[room];
        }

        @Override
        protected List<String> getFieldOrder() {
            return fields("assigned listed ids");
        }
    }

    /** {@code MSG}. */
    public static final class WindowMessage extends Structure {
        public long window;
        public int message;
        public long wParam;
        public long lParam;
        public int time;
        public int x;
        public int y;

        @Override
        protected List<String> getFieldOrder() {
            return fields("window message wParam lParam time x y");
        }
    }
}
