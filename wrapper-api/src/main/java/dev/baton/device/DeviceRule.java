package dev.baton.device;

import dev.baton.Api;
import dev.baton.BatonException;
import dev.baton.InitData;
import dev.baton.device.Assignment.ByClient;
import dev.baton.device.Assignment.ByNumber;
import dev.baton.device.Choice.Kind;
import dev.baton.device.Choice.Refusal;
import dev.baton.device.Choice.Use;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which device a job runs on. Under a client the answer is the assigned device or a refusal, never another. */
public final class DeviceRule {
    private static final String DEVICE = "--device";

    private DeviceRule() {}

    /**
     * Finds what the job was given, from {@code init_data.xml} and the arguments.
     *
     * @throws BatonException if the {@code --device} that counts has no valid number
     */
    public static Assignment assignment(DeviceRequest request) {
        InitData init = request.initData();
        List<String> arguments = request.arguments();
        boolean clientAppends =
                request.apiVersion().isEmpty() || request.apiVersion().get().before(7, 5, 0);
        List<Integer> appended = clientAppends ? appended(arguments) : List.of();
        List<String> own = CommandLineParts.of(arguments).own();
        int flag = own.lastIndexOf(DEVICE);
        String named = flag >= 0 && flag + 1 < own.size() ? own.get(flag + 1) : "";
        String type = init.text("gpu_type").orElse("");

        int number = (int) init.number("gpu_device_num", -1);
        if (number >= 0) {
            int index = (int) init.number("gpu_opencl_dev_index", -1);
            int first = appended.lastIndexOf(number);
            String other = appended.isEmpty() ? named : String.valueOf(appended.get(appended.size() - 1));
            boolean agrees = first >= 0 || other.isEmpty() || number(other) == number;
            return new ByClient(
                    type,
                    number,
                    index < 0 ? OptionalInt.empty() : OptionalInt.of(index),
                    index >= 0 || init.clientVersion().before(7, 0, 12),
                    first < 0 ? List.of() : List.copyOf(appended.subList(first + 1, appended.size())),
                    "assigned in init_data.xml" + (agrees ? "" : " (--device " + other + " disagrees and is ignored)"));
        }
        if (request.underClient() && init.clientVersion().before(6, 13, 3) && !appended.isEmpty()) {
            List<Integer> further = List.copyOf(appended.subList(1, appended.size()));
            return new ByClient(
                    type, appended.get(0), OptionalInt.empty(), true, further, "assigned by the client's --device");
        }
        if (flag >= 0 && !named.equals("-1")) {
            if (number(named) < 0) {
                throw new BatonException("--device needs a number from 0, not \"" + named + "\"");
            }
            return new ByNumber(number(named), request.underClient(), "chosen by --device " + named);
        }
        return request.underClient()
                ? new Assignment.NoGpu("as the client assigned no GPU")
                : new Assignment.Free("the best found, as there is no client");
    }

    /**
     * Picks the device.
     *
     * @param found every device, in the order in which its API lists it
     * @param apis the APIs that would do, the preferred one first
     */
    public static Choice choose(Assignment assignment, List<DeviceInfo> found, List<Api> apis) {
        if (assignment instanceof ByClient gpu) {
            return assigned(gpu, found, apis);
        }
        List<List<DeviceInfo>> cards = cards(found);
        if (assignment instanceof ByNumber named) {
            int number = named.number();
            if (number >= cards.size()
                    || (named.gpuOnly() && !cards.get(number).get(0).gpu())) {
                return new Refusal(Kind.MISSING, "there is no device " + number + ", " + named.source());
            }
            return through(cards.get(number), apis)
                    .<Choice>map(device -> new Use(device, named.source()))
                    .orElseGet(() -> new Refusal(Kind.UNSUPPORTED, "device " + number + " has no " + either(apis)));
        }
        boolean free = assignment instanceof Assignment.Free;
        return cards.stream()
                .flatMap(card -> through(card, apis).stream())
                .filter(device -> free || !device.gpu())
                .max(Comparator.comparing(DeviceInfo::gpu).thenComparingLong(DeviceInfo::speed))
                .<Choice>map(device -> new Use(device, assignment.source()))
                .orElseGet(() -> new Refusal(
                        Kind.NO_DEVICE,
                        free
                                ? "no " + either(apis) + " device was found"
                                : "the client assigned no GPU, and no " + either(apis) + " CPU device was found"));
    }

    /**
     * Groups the devices into cards, in the order that {@code --device} counts when no client assigns one: GPUs first.
     * A card that several platforms or APIs list is one entry.
     */
    public static List<List<DeviceInfo>> cards(List<DeviceInfo> found) {
        List<DeviceInfo> ordered = new ArrayList<>(found);
        ordered.sort(Comparator.comparing((DeviceInfo device) -> !device.gpu()).thenComparing(DeviceInfo::api));
        List<List<DeviceInfo>> cards = new ArrayList<>();
        for (DeviceInfo device : ordered) {
            cards.stream()
                    .filter(card -> card.stream().allMatch(view -> otherViewOf(view, device)))
                    .findFirst()
                    .ifPresentOrElse(card -> card.add(device), () -> cards.add(new ArrayList<>(List.of(device))));
        }
        return cards.stream().map(List::copyOf).toList();
    }

    private static boolean otherViewOf(DeviceInfo a, DeviceInfo b) {
        boolean oneList = a.api() == b.api() && a.platformIndex() == b.platformIndex();
        return !oneList && a.gpu() == b.gpu() && a.fingerprint().sameCardAs(b.fingerprint());
    }

    private static Choice assigned(ByClient gpu, List<DeviceInfo> found, List<Api> apis) {
        String name = (gpu.type() + " GPU " + gpu.number()).strip();
        List<DeviceInfo> gpus = found.stream()
                .filter(device -> device.gpu() && (gpu.type().isEmpty() || hasType(device, gpu.type())))
                .toList();
        if (gpu.type().isEmpty()
                && gpus.stream().map(DeviceInfo::type).distinct().count() > 1) {
            return new Refusal(Kind.AMBIGUOUS, name + " has no vendor, and this computer has GPUs of several");
        }
        boolean possible = false;
        for (Api api : apis) {
            if (api == Api.OPENCL
                    ? gpu.hasOpencl()
                    : gpu.type().isEmpty() || gpu.type().equals("NVIDIA")) {
                possible = true;
                Optional<DeviceInfo> match = api == Api.CUDA ? inCuda(gpu, gpus) : inOpencl(gpu, gpus);
                if (match.isPresent()) {
                    return new Use(match.get(), gpu.source());
                }
            }
        }
        return possible
                ? new Refusal(Kind.MISSING, name + ", " + gpu.source() + ", was not found through " + either(apis))
                : new Refusal(Kind.UNSUPPORTED, name + ", " + gpu.source() + ", has no " + either(apis));
    }

    private static Optional<DeviceInfo> inCuda(ByClient gpu, List<DeviceInfo> gpus) {
        return gpus.stream()
                .filter(device -> device.api() == Api.CUDA && device.index() == gpu.number())
                .findFirst();
    }

    /**
     * The client numbers a vendor's GPUs across all platforms, but its index counts within one platform, and is 0 for a
     * GPU that has no OpenCL. So the index alone never names a card.
     */
    private static Optional<DeviceInfo> inOpencl(ByClient gpu, List<DeviceInfo> gpus) {
        List<DeviceInfo> listed = gpus.stream()
                .filter(device -> device.api() == Api.OPENCL)
                .sorted(Comparator.comparingInt(DeviceInfo::platformIndex))
                .toList();
        Optional<DeviceInfo> cuda = inCuda(gpu, gpus);
        List<DeviceInfo> views = listed.stream()
                .filter(device -> cuda.isPresent() && mayBeOneCard(cuda.get(), device))
                .toList();
        // If OpenCL has as many cards as CUDA, none lacks it, even where the two disagree about their addresses.
        if (cuda.isPresent() && views.isEmpty() && cards(listed).size() < gpus.size() - listed.size()) {
            return Optional.empty();
        } else if (gpu.openclIndex().isEmpty()) {
            // Cards are counted: a second listing of one must not pass for the next.
            return cards(listed).stream()
                    .skip(gpu.number())
                    .map(card -> card.get(0))
                    .findFirst();
        }
        // The device at that number comes first. A number beyond them all is that of a card that OpenCL lacks.
        Stream<DeviceInfo> likely = cuda.isPresent()
                ? views.stream()
                : listed.stream().skip(gpu.number()).limit(1);
        return Stream.concat(likely, cuda.isPresent() || gpu.number() < listed.size() ? listed.stream() : Stream.of())
                .filter(device -> device.index() == gpu.openclIndex().getAsInt())
                .findFirst();
    }

    private static boolean mayBeOneCard(DeviceInfo cuda, DeviceInfo opencl) {
        Fingerprint print = opencl.fingerprint();
        return (print.pciAddress().isEmpty() && print.uuid().isEmpty())
                ? print.model().equals(cuda.fingerprint().model())
                : print.sameCardAs(cuda.fingerprint());
    }

    /** For vendors that it does not know, the client gives either the vendor's or the model's name as the type. */
    private static boolean hasType(DeviceInfo device, String type) {
        return type.equals(device.type()) || type.equals(device.fingerprint().model());
    }

    private static Optional<DeviceInfo> through(List<DeviceInfo> card, List<Api> apis) {
        return apis.stream()
                .flatMap(api -> card.stream().filter(device -> device.api() == api))
                .findFirst();
    }

    private static String either(List<Api> apis) {
        return apis.stream().map(Api::toString).collect(Collectors.joining(" or "));
    }

    /** The numbers of the {@code --device N} pairs that end the command line. */
    private static List<Integer> appended(List<String> arguments) {
        List<Integer> numbers = new ArrayList<>();
        for (int at = arguments.size() - 2;
                at >= 0 && arguments.get(at).equals(DEVICE) && number(arguments.get(at + 1)) >= 0;
                at -= 2) {
            numbers.add(number(arguments.get(at + 1)));
        }
        Collections.reverse(numbers);
        return numbers;
    }

    private static int number(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            return -1;
        }
    }
}
