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
    public boolean suspend(boolean catchable) throws IOException {
        for (WindowsChild child : children) {
            child.suspend();
        }
        return false;
    }

    @Override
    public void resume() {
        children.forEach(WindowsChild::resume);
    }

    @Override
    public double cpuSeconds() throws IOException {
        double total = 0;
        for (WindowsChild child : children) {
            total += child.cpuSeconds();
        }
        return total;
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
    public List<Member> members() throws IOException {
        List<Member> members = new ArrayList<>();
        for (WindowsChild child : children) {
            members.addAll(child.members());
        }
        return members;
    }

    @Override
    public void terminate(Member member) throws IOException {
        for (WindowsChild child : children) {
            child.terminate(member);
        }
    }

    @Override
    public void kill() throws IOException {
        for (WindowsChild child : children) {
            child.kill();
        }
    }

    @Override
    public void close() {
        children.forEach(WindowsChild::close);
        children.clear();
    }
}
