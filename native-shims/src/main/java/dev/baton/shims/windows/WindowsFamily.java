package dev.baton.shims.windows;

import dev.baton.shims.os.Child;
import dev.baton.shims.os.Command;
import dev.baton.shims.os.ProcessFamily;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** {@link ProcessFamily} on Windows. Nothing can leave a job object, so there are no strays. */
final class WindowsFamily implements ProcessFamily {
    private final Runnable onExit;
    private final List<WindowsChild> children = new ArrayList<>();

    WindowsFamily(Runnable onExit) {
        this.onExit = onExit;
    }

    @Override
    public Child start(Command command) throws IOException {
        WindowsChild child = WindowsChild.start(command, onExit);
        children.add(child);
        return child;
    }

    @Override
    public void suspend(boolean catchable) {
        children.forEach(WindowsChild::suspend);
    }

    @Override
    public void resume() {
        children.forEach(WindowsChild::resume);
    }

    @Override
    public double cpuSeconds() {
        return children.stream().mapToDouble(WindowsChild::cpuSeconds).sum();
    }

    @Override
    public List<String> strays() {
        return List.of();
    }

    @Override
    public int endStrays(List<String> names) {
        return 0;
    }

    @Override
    public void terminate() {
        children.forEach(WindowsChild::terminate);
    }

    @Override
    public void kill() {
        children.forEach(WindowsChild::kill);
    }

    @Override
    public boolean isEmpty() {
        return children.stream().allMatch(WindowsChild::isEmpty);
    }

    @Override
    public void close() {
        kill();
        children.forEach(WindowsChild::close);
        children.clear();
    }
}
