package dev.baton.tool.commands;

import dev.baton.Api;
import dev.baton.InitData;
import dev.baton.device.Assignment;
import dev.baton.device.BoincNumbers;
import dev.baton.device.Choice;
import dev.baton.device.DeviceInfo;
import dev.baton.device.DeviceRequest;
import dev.baton.device.DeviceRule;
import dev.baton.engine.client.Arguments;
import dev.baton.engine.client.InitDataFile;
import dev.baton.engine.client.Slot;
import dev.baton.engine.device.Inventory;
import dev.baton.engine.io.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "devices",
        description = "Lists the devices. Given a slot, it says which one its job would use, and why.")
final class DevicesCommand implements Callable<Integer> {
    @Parameters(index = "0", arity = "0..1", paramLabel = "SLOT", description = "A folder with init_data.xml.")
    @Nullable
    Path slot;

    @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "The job's arguments, after --.")
    List<String> arguments = new ArrayList<>();

    @Mixin
    Format format = new Format();

    @Override
    public Integer call() throws IOException {
        Inventory inventory = Inventory.of(List.of(Api.values()));
        List<DeviceInfo> found = inventory.devices();
        List<List<DeviceInfo>> cards = DeviceRule.cards(found);
        List<String> lines =
                new ArrayList<>(found.isEmpty() ? List.of("No OpenCL or CUDA device was found.") : List.of());
        List<Object> devices = new ArrayList<>();
        for (int number = 0; number < cards.size(); number++) {
            for (DeviceInfo device : cards.get(number)) {
                int boinc = BoincNumbers.of(cards, number);
                lines.add("--device " + number + ": " + device.fingerprint() + ", " + Text.size(device.memory())
                        + "\n    "
                        + (device.gpu() ? "BOINC: " + device.type() + " GPU " + boinc : "a CPU device") + "; "
                        + device.fingerprint().platform()
                        + ", platform " + device.platformIndex() + ", index " + device.index());
                devices.add(Format.object(
                        "number",
                        number,
                        "gpu",
                        device.gpu(),
                        "type",
                        device.type(),
                        "boincNumber",
                        device.gpu() ? boinc : -1,
                        "platformIndex",
                        device.platformIndex(),
                        "index",
                        device.index(),
                        "memory",
                        device.memory(),
                        "fingerprint",
                        device.fingerprint()));
            }
        }
        List<String> passedOver = new ArrayList<>(inventory.faults());
        found.forEach(device -> inventory.obstacle(device).ifPresent(passedOver::add));
        passedOver.addAll(found.isEmpty() ? inventory.notInstalled() : List.of());
        lines.addAll(passedOver);
        Map<String, Object> data = Format.object("devices", devices, "passedOver", passedOver);
        if (slot != null) {
            InitData init = InitDataFile.read(new Slot(Format.directory(slot)));
            Arguments given = Arguments.parse(arguments);
            Assignment assignment = DeviceRule.assignment(
                    new DeviceRequest(given.apiVersion(), init, !init.fields().isEmpty(), given.all()));
            Choice choice = DeviceRule.choose(assignment, found, List.of(Api.values()));
            lines.add(
                    choice instanceof Choice.Use
                            ? "The job would use this " + choice
                            : "The job would get no device: " + choice.reason());
            data.put("choice", choice);
        }
        format.print(data, lines);
        return 0;
    }
}
