package dev.baton.tool.commands;

import dev.baton.Source;
import dev.baton.tool.ptx.PtxCompiler;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "ptx",
        description =
                "Prints OpenCL C or CUDA C as PTX, for a linked app to offer as an alternative. Needs Clang 19 and libclc for OpenCL C, or NVRTC for CUDA C, but no GPU.")
final class PtxCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", description = "A .cl or .cu file.")
    Path file = Path.of("");

    @Option(names = "--sm", required = true, description = "The compute capability, such as 75.")
    int capability;

    @Option(names = "--build-options", paramLabel = "TEXT", description = "The compiler's options.")
    String options = "";

    @Override
    public Integer call() throws IOException {
        System.out.print(PtxCompiler.compile(Source.file(file).options(options), capability, System.err::println));
        return 0;
    }
}
