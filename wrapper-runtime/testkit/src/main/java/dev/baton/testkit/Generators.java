package dev.baton.testkit;

import dev.baton.Api;
import dev.baton.InitData;
import dev.baton.Version;
import dev.baton.device.DeviceInfo;
import dev.baton.device.DeviceRequest;
import dev.baton.device.Fingerprint;
import dev.baton.device.RestartRule;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Arbitrary clients, computers and starts for jqwik, which only an app that uses this class has to depend on. */
public final class Generators {
    private static final List<String> VENDORS =
            List.of("NVIDIA Corporation", "Advanced Micro Devices, Inc.", "Intel(R) Corporation");
    private static final List<String> TYPES = List.of("NVIDIA", "ATI", "intel_gpu");

    private Generators() {}

    /**
     * A GPU as the client knows it.
     *
     * @param type BOINC's name for the vendor
     * @param number its number within that vendor
     * @param openclIndex its index within its OpenCL platform; 0 if it has no OpenCL, as the client says
     * @param pciAddress what tells it from every other card
     */
    public record Card(String type, int number, int openclIndex, String pciAddress) {}

    /**
     * A computer's GPUs.
     *
     * @param devices what the APIs list, where a card may appear several times
     */
    public record Computer(List<Card> cards, List<DeviceInfo> devices) {}

    /**
     * A start under a client.
     *
     * @param assigned the GPU that the client gave the job, if any; it may no longer be in the computer
     */
    public record Start(DeviceRequest request, Computer computer, Optional<Card> assigned) {}

    /** Client versions on both sides of each change in how a GPU is assigned. */
    public static Arbitrary<Version> clientVersions() {
        return Arbitraries.of("6.10.58", "6.13.2", "6.13.3", "7.0.11", "7.0.12", "7.20.5", "8.2.0")
                .map(Version::parse);
    }

    /** An app version's {@code api_version}: unknown, or on either side of 7.5. */
    public static Arbitrary<Optional<Version>> apiVersions() {
        return Arbitraries.of("6.0.0", "7.4.99", "7.5.0", "8.3.0")
                .map(Version::parse)
                .optional(0.8);
    }

    /** Fingerprints from few enough parts that two often agree in some. */
    public static Arbitrary<Fingerprint> fingerprints() {
        Arbitrary<String> part = Arbitraries.of("", "a", "b");
        return Combinators.combine(Arbitraries.of(Api.class), part, part, part, part, part, part)
                .as(Fingerprint::new);
    }

    /** What a checkpoint may have been made from. */
    public static Arbitrary<RestartRule.Saved> origins() {
        return Combinators.combine(
                        Arbitraries.maps(Arbitraries.of("workunit", "input"), Arbitraries.of("a", "b"))
                                .ofMaxSize(1),
                        fingerprints().optional(0.9))
                .as(RestartRule.Saved::new);
    }

    /**
     * Up to three GPUs from each of three vendors, with the platforms in any order. CUDA may count in another order than
     * OpenCL, an NVIDIA card may have no OpenCL, another vendor's cards may be spread over two platforms, one more
     * platform may list a vendor's cards again, and there may be a CPU device.
     */
    public static Arbitrary<Computer> computers() {
        Arbitrary<Boolean> either = Arbitraries.of(false, true);
        return Combinators.combine(
                        Arbitraries.shuffle(0, 1, 2),
                        Arbitraries.integers().between(0, 3).list().ofSize(3),
                        Arbitraries.integers().between(0, 2).optional(0.5),
                        either,
                        either,
                        Arbitraries.integers().between(0, 5),
                        Arbitraries.integers().between(1, 4))
                .as(Generators::computer);
    }

    /** Starts as each version of the client makes them, with the project's own arguments in front. */
    public static Arbitrary<Start> starts() {
        Arbitrary<List<String>> arguments = Arbitraries.of(
                List.of(), List.of("--nthreads", "2"), List.of("--passthrough_child", "--device", "9", "input"));
        return computers()
                .flatMap(computer -> Combinators.combine(
                                Arbitraries.of(assignable(computer)).optional(0.85),
                                clientVersions(),
                                apiVersions(),
                                arguments)
                        .as((card, client, api, words) -> start(computer, card, client, api, words)));
    }

    /** Every card, and for each vendor one more that has been taken out. */
    private static List<Card> assignable(Computer computer) {
        List<Card> cards = new ArrayList<>(computer.cards());
        for (String type : TYPES) {
            int count = (int) computer.cards().stream()
                    .filter(card -> card.type().equals(type))
                    .count();
            cards.add(new Card(type, count, count, "gone"));
        }
        return cards;
    }

    /**
     * A computer from arbitrary parts.
     *
     * @param withoutOpencl the place of the NVIDIA card that only CUDA lists, if there are that many
     * @param perPlatform how many of another vendor's cards its first platform has
     */
    private static Computer computer(
            List<Integer> order,
            List<Integer> counts,
            Optional<Integer> twice,
            boolean reversed,
            boolean cpu,
            int withoutOpencl,
            int perPlatform) {
        List<Card> cards = new ArrayList<>();
        List<DeviceInfo> devices = new ArrayList<>();
        List<Integer> vendors = Stream.concat(order.stream(), twice.stream()).toList();
        for (int turn = 0; turn < vendors.size(); turn++) {
            int vendor = vendors.get(turn);
            int count = counts.get(vendor);
            for (int place = 0, next = 0; place < count; place++) {
                boolean listed = vendor != 0 || place != withoutOpencl;
                boolean second = vendor != 0 && place >= perPlatform;
                int index = !listed ? 0 : second ? place - perPlatform : next++;
                int number = vendor == 0 && reversed ? count - 1 - place : place;
                Card card = new Card(TYPES.get(vendor), number, index, vendor + ":" + place);
                if (listed) {
                    devices.add(view(card, Api.OPENCL, 2 * turn + (second ? 1 : 0), index));
                }
                if (turn < order.size()) {
                    cards.add(card);
                }
            }
        }
        cards.stream()
                .filter(card -> card.type().equals("NVIDIA"))
                .sorted(Comparator.comparingInt(Card::number))
                .forEach(card -> devices.add(view(card, Api.CUDA, 0, card.number())));
        if (cpu) {
            Fingerprint print = new Fingerprint(Api.OPENCL, "CPU platform", "CPU", "", "1", "", "");
            devices.add(new DeviceInfo(print, false, VENDORS.get(2), 2 * vendors.size(), 0, 1L << 34, 1 << 20));
        }
        return new Computer(List.copyOf(cards), List.copyOf(devices));
    }

    private static DeviceInfo view(Card card, Api api, int platform, int index) {
        String model = card.type() + " model " + card.number() / 2;
        Fingerprint print = new Fingerprint(api, api + " " + card.type(), model, "", "1", card.pciAddress(), "");
        return new DeviceInfo(print, true, VENDORS.get(TYPES.indexOf(card.type())), platform, index, 1L << 32, 1000);
    }

    private static Start start(
            Computer computer, Optional<Card> card, Version client, Optional<Version> api, List<String> own) {
        Map<String, String> fields = new HashMap<>();
        fields.put("major_version", String.valueOf(client.major()));
        fields.put("minor_version", String.valueOf(client.minor()));
        fields.put("release", String.valueOf(client.release()));
        boolean ancient = client.before(6, 13, 3);
        // Such a client has only --device to name a GPU with, which an app version from 7.5 on declines.
        Optional<Version> declared = api.filter(version -> !ancient || version.before(7, 5, 0));
        List<String> arguments = new ArrayList<>(own);
        if (card.isPresent()) {
            Card gpu = card.get();
            if (!ancient) {
                fields.put("gpu_type", gpu.type());
                fields.put("gpu_device_num", String.valueOf(gpu.number()));
                fields.put("gpu_opencl_dev_index", String.valueOf(gpu.openclIndex()));
            }
            if (client.before(7, 0, 12)) {
                fields.remove("gpu_opencl_dev_index");
            }
            if (declared.isEmpty() || declared.get().before(7, 5, 0)) {
                arguments.addAll(List.of("--device", String.valueOf(gpu.number())));
            }
        }
        return new Start(new DeviceRequest(declared, new InitData(fields, ""), true, arguments), computer, card);
    }
}
