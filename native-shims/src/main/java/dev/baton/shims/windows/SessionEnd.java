package dev.baton.shims.windows;

import com.sun.jna.Callback;
import com.sun.jna.Native;
import dev.baton.shims.windows.Structures.WindowMessage;
import java.lang.ref.Reference;

/**
 * Hears of a log-off or a shutdown through a window that is never shown. Windows does not tell the console handler of
 * a process that has loaded user32, as every JVM has.
 */
final class SessionEnd {
    private static final int WINDOW_PROCEDURE = -4;
    private static final int END_SESSION = 0x16;

    /** Receives a window's messages. */
    public interface Procedure extends Callback {
        long handle(long window, int message, long first, long second);
    }

    static {
        Native.register(SessionEnd.class, "user32");
    }

    private SessionEnd() {}

    /** Serves the window on this thread for good. It returns at once where there can be no windows. */
    static void listen(Runnable action) {
        Procedure procedure = (window, message, first, second) -> {
            if (message == END_SESSION && first != 0) {
                action.run();
            }
            return DefWindowProcW(window, message, first, second);
        };
        long window = CreateWindowExW(0, Kernel32.text("STATIC"), Kernel32.text("Baton"), 0, 0, 0, 0, 0, 0, 0, 0, 0);
        if (window == 0) {
            return;
        }
        try {
            SetWindowLongPtrW(window, WINDOW_PROCEDURE, procedure);
            WindowMessage message = new WindowMessage();
            while (GetMessageW(message, 0, 0, 0) > 0) {
                DispatchMessageW(message);
            }
        } finally {
            Reference.reachabilityFence(procedure);
        }
    }

    private static native long CreateWindowExW(
            int extendedStyle,
            char[] kind,
            char[] title,
            int style,
            int x,
            int y,
            int width,
            int height,
            long parent,
            long menu,
            long instance,
            long argument);

    private static native long SetWindowLongPtrW(long window, int index, Procedure procedure);

    private static native long DefWindowProcW(long window, int message, long first, long second);

    private static native int GetMessageW(WindowMessage message, long window, int lowest, int highest);

    private static native long DispatchMessageW(WindowMessage message);
}
