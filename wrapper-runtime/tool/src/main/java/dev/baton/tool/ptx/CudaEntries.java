package dev.baton.tool.ptx;

import dev.baton.BatonException;
import dev.baton.ElementType;
import dev.baton.shims.gpu.KernelInfo;
import dev.baton.shims.gpu.KernelInfo.Hidden;
import dev.baton.shims.gpu.Parameter;
import dev.baton.tool.ptx.IrModule.Definition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives each OpenCL kernel an entry that a CUDA launch can call. The kernel itself becomes a plain function, which the
 * entry inlines. The calling convention:
 *
 * <ul>
 *   <li>A {@code local} pointer is passed as a 32-bit offset into the block's dynamic shared memory.
 *   <li>A {@code constant} pointer is passed as a global one. A function may take both such a parameter and a table of
 *       the program's, so in a program that has one, all constant memory becomes global memory.
 *   <li>A kernel that cannot tell how its work items are grouped is guarded: it takes their number on axis 0 as a further,
 *       64-bit parameter, and threads beyond that return at once. So any size can run in full blocks.
 *   <li>Three last, 64-bit parameters give the global offset, which every function passes on as its first.
 * </ul>
 */
final class CudaEntries {
    private static final String LOCAL = "addrspace(3)";
    private static final String GLOBAL_SIZE = "_Z15get_global_sizej";
    private static final String GLOBAL_ID = "_Z13get_global_idj";
    private static final String GLOBAL_OFFSET = "_Z17get_global_offsetj";
    private static final String OFFSET = "<3 x i64> %baton.offset";
    private static final String BODY = ".body";

    /** What shows a function the group that it is in, or the threads beside it. */
    private static final Pattern SEES_GROUP =
            Pattern.compile("addrspace\\(3\\)|@llvm\\.nvvm\\.(read\\.ptx|bar|shfl|vote|match|redux|activemask)"
                    + "| asm [^\"]*\"[^\"]*(%[a-z]|bar\\.|barrier|sync|shfl|vote|activemask)");

    private static final String SUPPORT = """
            @baton_local = external addrspace(3) global [0 x i8], align 128

            define internal i64 @baton.global_size(i64 %items, i32 %axis) {
              %first = icmp eq i32 %axis, 0
              %other = call i64 @_Z15get_global_sizej(<3 x i64> poison, i32 %axis)
              %size = select i1 %first, i64 %items, i64 %other
              ret i64 %size
            }

            define internal i64 @baton.global_offset(<3 x i64> %offset, i32 %axis) {
              %exists = icmp ult i32 %axis, 3
              %part = extractelement <3 x i64> %offset, i32 %axis
              %result = select i1 %exists, i64 %part, i64 0
              ret i64 %result
            }

            define internal i64 @baton.global_id(<3 x i64> %offset, i32 %axis) {
              %first = call i64 @baton.global_offset(<3 x i64> %offset, i32 %axis)
              %id = call i64 @_Z13get_global_idj(<3 x i64> %offset, i32 %axis)
              %result = add i64 %first, %id
              ret i64 %result
            }
            """;

    private static final String PRINTF = """
            declare i32 @vprintf(ptr, ptr)

            define internal i32 @printf(ptr addrspace(4) %format, ...) {
              %list = alloca ptr
              call void @llvm.va_start.p0(ptr %list)
              %values = load ptr, ptr %list
              %text = addrspacecast ptr addrspace(4) %format to ptr
              %count = call i32 @vprintf(ptr %text, ptr %values)
              %result = ashr i32 %count, 31
              ret i32 %result
            }
            """;

    /** Above the numbers that Clang gives to metadata. */
    private static final int FIRST_NODE = 1 << 30;

    private final IrModule module;
    private final Map<String, KernelInfo> kernels = new LinkedHashMap<>();

    CudaEntries(String source, IrModule module) {
        this.module = module;
        Set<String> called = new HashSet<>();
        module.functions().values().forEach(function -> called.addAll(function.callees()));
        for (Definition kernel : module.functions().values()) {
            if (kernel.isKernel()) {
                List<Long> group = module.metadata(kernel, "reqd_work_group_size").stream()
                        .map(Long::valueOf)
                        .toList();
                boolean guarded = group.isEmpty() && !called.contains(kernel.name()) && ignoresGroups(kernel);
                kernels.put(
                        kernel.name(),
                        new KernelInfo(
                                kernel.name(),
                                parameters(source, kernel),
                                group,
                                guarded ? EnumSet.allOf(Hidden.class) : Set.of(Hidden.OFFSET)));
            }
        }
    }

    Collection<KernelInfo> kernels() {
        return kernels.values();
    }

    private List<Parameter> parameters(String source, Definition kernel) {
        List<String> types = module.metadata(kernel, "kernel_arg_base_type");
        List<String> names = module.metadata(kernel, "kernel_arg_name");
        List<Parameter> parameters = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            String declared = kernel.parameters().get(i);
            Parameter.Kind kind = declared.startsWith("ptr addrspace")
                    ? declared.contains(LOCAL) ? Parameter.Kind.LOCAL : Parameter.Kind.BUFFER
                    : Parameter.Kind.SCALAR;
            Parameter parameter = Parameter.ofOpenCl(kind, types.get(i), names.get(i));
            if (parameter.kind() != kind) {
                throw new BatonException(source + " cannot run on CUDA: the kernel " + kernel.name() + " takes "
                        + types.get(i) + ", and images are not supported");
            }
            boolean enumeration = declared.matches("i(32|64) .*")
                    && ElementType.named(parameter.type()).isEmpty();
            parameters.add(
                    enumeration
                            ? new Parameter(kind, declared.startsWith("i64") ? "long" : "int", names.get(i))
                            : parameter);
        }
        return parameters;
    }

    /** The kernel's own calls for its global size can be given the true one. Those of its functions cannot. */
    private boolean ignoresGroups(Definition kernel) {
        Deque<Definition> waiting = new ArrayDeque<>(List.of(kernel));
        Set<String> seen = new HashSet<>(Set.of(GLOBAL_ID));
        while (!waiting.isEmpty()) {
            Definition function = waiting.remove();
            if (SEES_GROUP.matcher(function.parameters() + function.body()).find()) {
                return false;
            }
            for (String name : function.callees()) {
                Definition callee = module.functions().get(name);
                if (callee != null && !(function.equals(kernel) && name.equals(GLOBAL_SIZE)) && seen.add(name)) {
                    waiting.add(callee);
                }
            }
        }
        return true;
    }

    /** The module with its entries. */
    String ir() {
        StringBuilder ir = new StringBuilder(module.rest().replaceFirst("declare .*@printf\\(.*", PRINTF));
        ir.append(SUPPORT);
        if (!module.functions().containsKey(GLOBAL_SIZE)) {
            ir.append("declare i64 @" + GLOBAL_SIZE + "(<3 x i64>, i32)\n");
        }
        if (!module.functions().containsKey(GLOBAL_ID)) {
            ir.append("declare i64 @" + GLOBAL_ID + "(<3 x i64>, i32)\n");
        }
        module.functions().values().forEach(function -> ir.append(internal(function)));
        List<String> requirements = new ArrayList<>();
        boolean constantParameter = false;
        for (KernelInfo kernel : kernels.values()) {
            Definition function = Objects.requireNonNull(module.functions().get(kernel.symbol()));
            ir.append(entry(function, kernel.hidden().contains(Hidden.GUARDED)));
            constantParameter |= function.parameters().toString().contains("addrspace(4)");
            for (int axis = 0; axis < kernel.group().size(); axis++) {
                // This has the driver leave enough registers for a group of that size.
                requirements.add("!" + (FIRST_NODE + requirements.size()));
                ir.append(requirements.get(requirements.size() - 1) + " = !{ptr @" + kernel.symbol() + ", !\"reqntid"
                        + "xyz".charAt(axis) + "\", i32 " + kernel.group().get(axis) + "}\n");
            }
        }
        ir.append("!nvvm.annotations = !{" + String.join(", ", requirements) + "}\n");
        // Text in quotes is the program's own, and stays as it is.
        return !constantParameter
                ? ir.toString()
                : Pattern.compile("\"[^\"\n]*\"|addrspace\\(4\\)")
                        .matcher(ir)
                        .replaceAll(found -> found.group().startsWith("\"") ? "$0" : "addrspace(1)");
    }

    /** A function that only this module can see, so that none is left undefined and an unused one is dropped. */
    private String internal(Definition function) {
        List<String> parameters = new ArrayList<>(List.of(OFFSET));
        parameters.addAll(function.parameters());
        String body = passingOffset(function.body())
                .replaceAll("call spir_kernel void @([\\w$]+)\\(", "call void @$1" + BODY + "(");
        KernelInfo kernel = kernels.get(function.name());
        if (kernel != null && kernel.hidden().contains(Hidden.GUARDED)) {
            parameters.add("i64 %baton.items");
            body = body.replace("@" + GLOBAL_SIZE + "(" + OFFSET + ", ", "@baton.global_size(i64 %baton.items, ");
        }
        String result = function.result()
                .replaceAll(
                        "\\b(internal|private|available_externally|linkonce_odr|weak|dso_local|hidden|spir_kernel) ",
                        "");
        return "define internal " + result + "@" + function.name() + (kernel != null ? BODY : "") + "("
                + String.join(", ", parameters) + ")" + function.suffix() + "\n" + body + "}\n";
    }

    /** Adds the offset to each call of one of the module's functions. */
    private String passingOffset(String body) {
        return IrModule.CALLEE.matcher(body).replaceAll(call -> {
            String name = call.group(1);
            String callee = name.equals(GLOBAL_ID)
                    ? "baton.global_id"
                    : name.equals(GLOBAL_OFFSET) ? "baton.global_offset" : name;
            String rest = body.charAt(call.end()) == ')' ? "" : ", ";
            return module.functions().containsKey(name)
                    ? Matcher.quoteReplacement("@" + callee + "(" + OFFSET + rest)
                    : "$0";
        });
    }

    private static String entry(Definition kernel, boolean guarded) {
        List<String> parameters = new ArrayList<>();
        List<String> arguments = new ArrayList<>(List.of(OFFSET));
        StringBuilder body = new StringBuilder();
        for (String declared : kernel.parameters()) {
            String name = "%p" + parameters.size();
            String argument = declared.substring(0, declared.lastIndexOf('%')) + name;
            arguments.add(argument);
            parameters.add(declared.contains(LOCAL) ? "i32 " + name + ".offset" : argument);
            if (declared.contains(LOCAL)) {
                body.append(name + " = getelementptr i8, ptr " + LOCAL + " @baton_local, i32 " + name + ".offset\n");
            }
        }
        if (guarded) {
            parameters.add("i64 %items");
            arguments.add("i64 %items");
            body.append("""
                    %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
                    %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
                    %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
                    %block64 = zext i32 %block to i64
                    %size64 = zext i32 %size to i64
                    %thread64 = zext i32 %thread to i64
                    %first = mul i64 %block64, %size64
                    %id = add i64 %first, %thread64
                    %wanted = icmp ult i64 %id, %items
                    br i1 %wanted, label %work, label %surplus
                    surplus:
                    ret void
                    work:
                    """);
        }
        parameters.addAll(List.of("i64 %x", "i64 %y", "i64 %z"));
        body.append("""
                %with.x = insertelement <3 x i64> poison, i64 %x, i32 0
                %with.y = insertelement <3 x i64> %with.x, i64 %y, i32 1
                %baton.offset = insertelement <3 x i64> %with.y, i64 %z, i32 2
                """);
        String attributes = kernel.suffix().substring(0, kernel.suffix().indexOf('!'));
        return "define ptx_kernel void @" + kernel.name() + "(" + String.join(", ", parameters) + ")" + attributes
                + "{\n" + body + "call void @" + kernel.name() + BODY + "(" + String.join(", ", arguments)
                + ") alwaysinline\nret void\n}\n";
    }
}
