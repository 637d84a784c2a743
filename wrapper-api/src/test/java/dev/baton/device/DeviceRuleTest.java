package dev.baton.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.Api;
import dev.baton.InitData;
import dev.baton.Version;
import dev.baton.testkit.Generators;
import dev.baton.testkit.Generators.Card;
import dev.baton.testkit.Generators.Computer;
import dev.baton.testkit.Generators.Start;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class DeviceRuleTest {
    private static final Map<String, String> SECOND_AMD_GPU =
            Map.of("gpu_type", "ATI", "gpu_device_num", "1", "gpu_opencl_dev_index", "1");

    @Provide
    Arbitrary<Start> starts() {
        return Generators.starts();
    }

    @Provide
    Arbitrary<Computer> computers() {
        return Generators.computers();
    }

    @Provide
    Arbitrary<List<Api>> apis() {
        return Arbitraries.of(
                List.of(Api.OPENCL), List.of(Api.CUDA), List.of(Api.CUDA, Api.OPENCL), List.of(Api.OPENCL, Api.CUDA));
    }

    @Property(seed = "1", tries = 3000)
    void givesAndLogsTheAssignedDeviceOrRefuses(@ForAll("starts") Start start, @ForAll("apis") List<Api> apis) {
        if (!(choose(start, apis) instanceof Choice.Use use)) {
            return;
        }
        assertThat(use.device().api()).isIn(apis);
        assertThat(use.toString()).startsWith("device: " + use.device());
        assertThat(use.device().gpu()).isEqualTo(start.assigned().isPresent());
        if (start.assigned().isPresent() && identifiable(start)) {
            assertThat(use.toString()).contains("PCI " + start.assigned().get().pciAddress() + ")");
        }
    }

    @Property(seed = "1", tries = 1000)
    void refusesOnlyWithCause(@ForAll("starts") Start start) {
        boolean named = start.request().initData().text("gpu_type").isPresent();
        boolean there = start.assigned().isPresent()
                ? start.computer().devices().stream()
                        .anyMatch(device -> device.api() == Api.OPENCL
                                && device.fingerprint()
                                        .pciAddress()
                                        .equals(start.assigned().get().pciAddress()))
                : start.computer().devices().stream().anyMatch(device -> !device.gpu());
        Choice choice = choose(start, List.of(Api.OPENCL));
        if (named && !identifiable(start)) {
            return;
        } else if (named || start.assigned().isEmpty()) {
            assertThat(choice instanceof Choice.Use).isEqualTo(there);
        } else if (start.computer().cards().stream().map(Card::type).distinct().count() > 1) {
            assertThat(((Choice.Refusal) choice).kind()).isEqualTo(Choice.Kind.AMBIGUOUS);
        }
        if (named && !there) {
            assertThat(((Choice.Refusal) choice).kind()).isEqualTo(Choice.Kind.MISSING);
        }
    }

    @Property(seed = "1", tries = 200)
    void aCardListedSeveralTimesIsOneCard(@ForAll("computers") Computer computer) {
        assertThat(DeviceRule.cards(computer.devices()).stream()
                        .filter(card -> card.get(0).gpu())
                        .map(card -> card.get(0).fingerprint().pciAddress()))
                .containsExactlyInAnyOrderElementsOf(
                        computer.cards().stream().map(Card::pciAddress).toList());
    }

    @Property(seed = "1", tries = 500)
    void theOrderOfPlatformsChangesNoFingerprint(@ForAll("starts") Start start, @ForAll("apis") List<Api> apis) {
        List<DeviceInfo> reordered = new ArrayList<>(start.computer().devices());
        reordered.sort(Comparator.comparingInt(device -> -device.platformIndex()));
        Choice after = DeviceRule.choose(DeviceRule.assignment(start.request()), reordered, apis);
        assertThat(fingerprint(after)).isEqualTo(fingerprint(choose(start, apis)));
    }

    @Test
    void deviceOneIsNotReportedAsZeroWhenTheClientPassesNoFlag() {
        Assignment assignment = assignment("7.5", SECOND_AMD_GPU);
        assertThat(assignment.gpuNumber()).hasValue(1);
        assertThat(DeviceRule.choose(assignment, List.of(amd(0, 0), amd(0, 1)), List.of(Api.OPENCL)))
                .asString()
                .startsWith("device: GPU 1: model 1 ");
    }

    @Test
    void aVendorsGpusAreNumberedAcrossItsPlatforms() {
        Assignment assignment =
                assignment("7.5", Map.of("gpu_type", "ATI", "gpu_device_num", "1", "gpu_opencl_dev_index", "0"));
        assertThat(DeviceRule.choose(assignment, List.of(amd(0, 0), amd(1, 0)), List.of(Api.OPENCL)))
                .isEqualTo(new Choice.Use(amd(1, 0), assignment.source()));
        assertThat(DeviceRule.choose(assignment, List.of(amd(0, 0)), List.of(Api.OPENCL)))
                .as("the second platform is down")
                .isInstanceOf(Choice.Refusal.class);
    }

    @Test
    void apisThatDisagreeAboutAnAddressDoNotHideACard() {
        DeviceInfo opencl = new DeviceInfo(
                new Fingerprint(Api.OPENCL, "p", "m", "", "1", "0000:01:00", ""), true, "NVIDIA", 0, 0, 1, 1);
        DeviceInfo cuda = new DeviceInfo(
                new Fingerprint(Api.CUDA, "p", "m", "", "1", "0007:01:00", ""), true, "NVIDIA", 0, 0, 1, 1);
        Assignment assignment =
                assignment("7.5", Map.of("gpu_type", "NVIDIA", "gpu_device_num", "0", "gpu_opencl_dev_index", "0"));
        assertThat(DeviceRule.choose(assignment, List.of(opencl, cuda), List.of(Api.OPENCL)))
                .isEqualTo(new Choice.Use(opencl, assignment.source()));
    }

    @Test
    void aSecondListingDoesNotStandInForAMissingCard() {
        Assignment assignment = assignment("6.0", Map.of("gpu_type", "ATI", "gpu_device_num", "1"));
        assertThat(DeviceRule.choose(assignment, List.of(amd(0, 0), amd(1, 0)), List.of(Api.OPENCL)))
                .isInstanceOf(Choice.Refusal.class);
    }

    @Test
    void theFlagCountsOnlyWhereTheClientAssignsNothing() {
        Assignment overruled = assignment("7.5", SECOND_AMD_GPU, "--device", "0");
        assertThat(overruled.gpuNumber()).hasValue(1);
        assertThat(overruled.source()).contains("--device 0 disagrees");
        Map<String, String> none = Map.of("major_version", "8");
        assertThat(assignment("7.5", none, "--device", "2").gpuNumber()).hasValue(2);
        assertThat(assignment("7.5", none, "--passthrough_child", "--device", "2"))
                .isInstanceOf(Assignment.NoGpu.class);
        assertThatThrownBy(() -> assignment("7.5", none, "--device", "x")).hasMessageContaining("--device needs");
    }

    /** An old client's number names a card only if the vendor is known and both APIs count alike. */
    private static boolean identifiable(Start start) {
        InitData data = start.request().initData();
        Card card = start.assigned().orElseThrow();
        List<Card> cards = start.computer().cards();
        boolean vendorKnown = data.text("gpu_type").isPresent()
                || cards.stream().allMatch(other -> other.type().equals(card.type()));
        return vendorKnown
                && (data.text("gpu_opencl_dev_index").isPresent()
                        || start.computer().devices().stream()
                                        .filter(device -> device.api() == Api.OPENCL
                                                && device.type().equals(card.type()))
                                        .map(device -> device.fingerprint().pciAddress())
                                        .distinct()
                                        .toList()
                                        .indexOf(card.pciAddress())
                                == card.number());
    }

    private static Optional<Fingerprint> fingerprint(Choice choice) {
        return choice instanceof Choice.Use use ? Optional.of(use.device().fingerprint()) : Optional.empty();
    }

    private static Choice choose(Start start, List<Api> apis) {
        return DeviceRule.choose(
                DeviceRule.assignment(start.request()), start.computer().devices(), apis);
    }

    private static Assignment assignment(String api, Map<String, String> fields, String... arguments) {
        return DeviceRule.assignment(
                new DeviceRequest(Optional.of(Version.parse(api)), new InitData(fields, ""), true, List.of(arguments)));
    }

    private static DeviceInfo amd(int platform, int index) {
        Fingerprint print = new Fingerprint(Api.OPENCL, "platform", "model " + index, "", "1", "0:" + index, "");
        return new DeviceInfo(print, true, "AMD", platform, index, 1, 1);
    }
}
