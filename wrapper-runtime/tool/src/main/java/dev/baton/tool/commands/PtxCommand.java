package dev.baton.tool.commands;

import dev.baton.Source;
import dev.baton.engine.device.Programs;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "ptx",
        description =
                "Prints OpenCL C or CUDA C as PTX, for a linked app to offer as an alternative. Needs NVRTC, but no GPU.")
final class PtxCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "A .cl or .cu file.")
    Path file = Path.of("");

    @Option(names = "--sm", required = true, description = "The compute capability, such as 75.")
    int capability;

    @Option(names = "--build-options", paramLabel = "TEXT", description = "The compiler's options.")
    String options = "";

    @Override
    public Integer call() {
        System.out.print(Programs.toPtx(Source.file(file).options(options), capability));
        return 0;
    }
}
