// Runs PTX on the host, for the stand-in CUDA driver, following NVIDIA's "Parallel Thread Execution ISA". It knows the
// instructions that compilers make of the tests' kernels, and ends the process at any other. It is strict where a
// calling convention can go wrong: each state space has addresses of its own, and an access that is in the wrong
// space, out of bounds or misaligned ends the process. A block's threads run in turn, from one barrier to the next.
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <unistd.h>
#include <vector>
using std::string;
using std::vector;
typedef uint64_t u64;
typedef int64_t s64;

[[noreturn]] static void fail(const string &why) { fprintf(stderr, "card: PTX: %s\n", why.c_str()), _exit(99); }

// A generic address is a space's own address with the space's number above it. Global addresses are generic already.
enum Space { GENERIC, GLOBAL, SHARED, CONSTANT, LOCAL };
static const u64 BASE[] = {0, 1UL << 59, 1 << 20, 2 << 20, 3 << 20};
static const int SPACE_SHIFT = 40, UNSET = 0xCD;
static const std::map<string, Space> SPACES = {
    {"global", GLOBAL}, {"shared", SHARED}, {"const", CONSTANT}, {"local", LOCAL}, {"param", LOCAL}};

struct Type { char kind; int bits; };

// Its value is the sum of a number, a register if there is one, and the frame's or the dynamic shared memory's start.
struct Operand {
    u64 number = 0;
    int reg = -1, special = -1;
    bool in_frame = false, dynamic = false, negated = false;
    string name;
    vector<Operand> parts;
};

struct Instruction {
    string op, text;
    vector<Type> types;
    Space space = GENERIC;
    Operand guard;
    vector<Operand> operands;
    bool has(const char *modifier) const { return text.find("." + string(modifier) + ".") != string::npos; }
};

struct Function {
    struct Slot { u64 offset, size; };
    vector<Slot> results, parameters;
    vector<Instruction> code;
    std::map<string, size_t> labels;
    vector<u64> required_block;
    std::map<string, int> registers;
    u64 frame_size = 0;
};

struct Module {
    std::map<string, Function> functions;
    vector<char> memory[LOCAL];
};

static const vector<string> SPECIALS = {"%tid", "%ntid", "%ctaid", "%nctaid"};

static bool is_type(const string &word) {
    return word == "pred" || (word.size() > 1 && strchr("busf", word[0]) && word.find_first_not_of("0123456789", 1) == string::npos);
}

static Type type_of(const string &word) { return word == "pred" ? Type{'p', 1} : Type{word[0], atoi(&word[1])}; }

class Parser {
    vector<string> tokens;
    size_t at = 0;
    Module &module;
    Function *function = nullptr;
    std::map<string, Operand> symbols;

    const string &peek() { return at < tokens.size() ? tokens[at] : (fail("the text ends early"), tokens[0]); }
    string next() { return peek(), tokens[at++]; }
    bool take(const char *token) { return peek() == token && ++at; }

    u64 number() {
        if (take("-")) return -number();
        string word = next();
        return word.size() > 2 && strchr("fFdD", word[1]) ? std::stoull(word.substr(2), 0, 16) : std::stoull(word, 0, 0);
    }

    // Reads a variable or a parameter, and gives it memory.
    Function::Slot declaration() {
        Space space = GENERIC;
        u64 element = 0, count = 1, alignment = 16;
        bool external = false, pointer = false;
        while (peek()[0] == '.') {
            string word = next().substr(1);
            external |= word == "extern", pointer |= word == "ptr";
            if (pointer && (word == "shared" || word == "const")) fail("a launch cannot fill a pointer to ." + word);
            if (word == "align") alignment = std::max(alignment, number());
            else if (is_type(word)) element = type_of(word).bits / 8;
            else if (SPACES.count(word) && !pointer) space = SPACES.at(word);
        }
        Operand &symbol = symbols[next()] = Operand();
        if (take("[")) count = peek() == "]" ? 0 : number(), next();
        u64 used = space == LOCAL ? function->frame_size : module.memory[space].size();
        u64 offset = (used + alignment - 1) / alignment * alignment;
        if (external) symbol.dynamic = true;
        else if (space == LOCAL) symbol.in_frame = true, symbol.number = offset, function->frame_size = offset + element * count;
        else symbol.number = BASE[space] + offset, module.memory[space].resize(offset + element * count);
        if (take("=")) {
            for (u64 i = 0; peek() != ";";) {
                if (take("{") || take("}") || take(",")) continue;
                u64 value = number();
                memcpy(&module.memory[space][offset + element * i++], &value, element);
            }
        }
        return {offset, element * count};
    }

    vector<Function::Slot> parameters() {
        vector<Function::Slot> slots;
        if (take("("))
            while (!take(")")) take(","), slots.push_back(declaration());
        return slots;
    }

    Operand operand() {
        Operand made;
        if (take("{") || take("(")) {
            while (!take("}") && !take(")")) take(","), made.parts.push_back(operand());
        } else if (take("[")) {
            made = operand();
            if (take("+")) made.number += number();
            next();
        } else if (take("!")) {
            made = operand(), made.negated = true;
        } else if (peek() == "-" || isdigit(peek()[0])) {
            made.number = number();
        } else if (symbols.count(peek())) {
            made = symbols[next()];
        } else {
            // A register, a label or a function.
            made.name = next();
            made.reg = function->registers.emplace(made.name, function->registers.size()).first->second;
            for (size_t i = 0; i < SPECIALS.size(); i++)
                if (made.name.rfind(SPECIALS[i] + ".", 0) == 0) made.special = 3 * i + made.name.back() - 'x';
        }
        return made;
    }

    void instruction() {
        Instruction made;
        made.guard.number = 1;
        if (take("@")) made.guard = operand();
        made.text = next() + ".";
        for (size_t from = 0, dot; (dot = made.text.find('.', from)) != string::npos; from = dot + 1) {
            string word = made.text.substr(from, dot - from);
            if (from == 0) made.op = word;
            else if (is_type(word)) made.types.push_back(type_of(word));
            else if (SPACES.count(word)) made.space = SPACES.at(word);
        }
        while (!take(";")) take(","), made.operands.push_back(operand());
        function->code.push_back(made);
    }

    void definition() {
        Function made;
        function = &made;
        made.results = parameters();
        string name = next();
        made.parameters = parameters();
        for (bool required = false; peek() != "{"; at++) {
            if (take(";")) return;
            if (peek()[0] == '.') required = peek() == ".reqntid";
            else if (required && peek() != ",") made.required_block.push_back(std::stoul(peek()));
        }
        for (int depth = 0; take("{") ? ++depth : take("}") ? --depth : depth;) {
            if (peek() == "{" || peek() == "}") continue;
            if (peek() == ".reg" || peek() == ".pragma") while (next() != ";");
            else if (peek()[0] == '.') declaration(), next();
            else if (tokens[at + 1] == ":") made.labels[next()] = made.code.size(), next();
            else instruction();
        }
        module.functions[name] = made;
    }

public:
    Parser(const char *text, Module &into) : module(into) {
        while (*text) {
            size_t length = 0;
            while (isalnum(text[length]) || (text[length] && strchr("_$%.", text[length]))) length++;
            if (text[0] == '/' && text[1] == '/') text += strcspn(text, "\n");
            else if (isspace(*text)) text++;
            else tokens.emplace_back(text, length += !length), text += length;
        }
        while (at < tokens.size()) {
            if (take(".version") || take(".target") || take(".address_size")) next();
            else if (take(".visible") || take(".weak") || (tokens[at + 1] == ".func" && take(".extern"))) continue;
            else if (take(".entry") || take(".func")) definition();
            else declaration(), next();
        }
    }
};

static u64 fit(u64 value, Type type) {
    int spare = 64 - type.bits;
    return type.kind == 's' ? (u64) ((s64) (value << spare) >> spare) : value << spare >> spare;
}

template <class To, class From> static To bits_as(From from) {
    To to = 0;
    return memcpy(&to, &from, std::min(sizeof to, sizeof from)), to;
}

static long double real(u64 bits, Type type) {
    return type.bits == 16 ? (long double) bits_as<_Float16>(bits) : type.bits == 32 ? bits_as<float>(bits) : bits_as<double>(bits);
}

static u64 real_bits(long double value, Type type) {
    return type.bits == 16 ? bits_as<u64>((_Float16) value) : type.bits == 32 ? bits_as<u64>((float) value) : bits_as<u64>((double) value);
}

template <class T> static T real_operation(const Instruction &in, T a, T b, T c) {
    const string &op = in.op;
    if (op == "add") return a + b;
    if (op == "sub") return a - b;
    if (op == "mul") return a * b;
    if (op == "div") return a / b;
    if (op == "fma") return std::fma(a, b, c);
    if (op == "abs") return std::fabs(a);
    if (op == "neg") return -a;
    if (op == "min") return std::fmin(a, b);
    if (op == "max") return std::fmax(a, b);
    if (op == "copysign") return std::copysign(b, a);
    if (op == "sqrt") return std::sqrt(a);
    if (op == "rsqrt") return 1 / std::sqrt(a);
    if (op == "rcp") return 1 / a;
    if (op == "sin") return std::sin(a);
    if (op == "cos") return std::cos(a);
    if (op == "ex2") return std::exp2(a);
    if (op == "lg2") return std::log2(a);
    fail("unknown: " + in.text);
}

static u64 integer_operation(const Instruction &in, Type type, u64 raw_a, u64 raw_b, u64 c, u64 d) {
    const string &op = in.op;
    u64 a = fit(raw_a, type), b = fit(raw_b, type), shift = (uint32_t) raw_b, unsigned_a = fit(a, {'u', type.bits});
    __int128 x = type.kind == 's' ? (__int128) (s64) a : a, y = type.kind == 's' ? (__int128) (s64) b : b;
    if (in.has("cc") || in.has("sat")) fail("unknown: " + in.text);
    if (op == "add") return a + b;
    if (op == "sub") return a - b;
    if (op == "mul" || op == "mad") return (in.has("hi") ? (u64) ((unsigned __int128) x * y >> type.bits) : a * b) + c;
    if (op == "div") return y ? x / y : -1;
    if (op == "rem") return y ? x % y : -1;
    if (op == "abs") return x < 0 ? -x : x;
    if (op == "neg") return -a;
    if (op == "min") return std::min(x, y);
    if (op == "max") return std::max(x, y);
    if (op == "and") return a & b;
    if (op == "or") return a | b;
    if (op == "xor") return a ^ b;
    if (op == "not") return ~a;
    if (op == "shl") return shift > 63 ? 0 : a << shift;
    if (op == "shr") return x >> std::min<u64>(shift, 64);
    if (op == "popc") return __builtin_popcountl(unsigned_a);
    if (op == "clz") return unsigned_a ? __builtin_clzl(unsigned_a) - 64 + type.bits : type.bits;
    if (op == "shf") {
        shift = in.has("wrap") ? c & 31 : std::min<u64>((uint32_t) c, 32);
        return in.has("l") ? (b << 32 | a) << shift >> 32 : (b << 32 | a) >> shift;
    }
    if (op == "bfe") return c & 255 ? fit(x >> (b & 255), {type.kind, std::min<int>(c & 255, type.bits)}) : 0;
    if (op == "bfi") {
        u64 mask = (u64) (((unsigned __int128) 1 << (d & 127)) - 1) << (c & 255);
        return (b & ~mask) | (a << (c & 255) & mask);
    }
    if (op == "prmt" && in.text == "prmt.b32.") {
        u64 picked = 0;
        for (int i = 0; i < 4; i++, c >>= 4) {
            int8_t byte = (b << 32 | a) >> 8 * (c & 7);
            picked |= (u64) (uint8_t) (c & 8 ? byte >> 7 : byte) << 8 * i;
        }
        return picked;
    }
    fail("unknown: " + in.text);
}

static long double number_of(u64 bits, Type type) {
    return type.kind == 'f' ? real(bits, type) : type.kind == 's' ? (long double) (s64) fit(bits, type) : fit(bits, type);
}

static bool compare(const Instruction &in, long double a, long double b) {
    string test = in.text.substr(5, in.text.find('.', 5) - 5);
    if (std::isunordered(a, b)) return test == "nan" || (test.size() == 3 && test[2] == 'u');
    const std::map<string, bool> answers = {{"eq", a == b}, {"ne", a != b}, {"lt", a < b}, {"le", a <= b}, {"gt", a > b},
        {"ge", a >= b}, {"lo", a < b}, {"ls", a <= b}, {"hi", a > b}, {"hs", a >= b}, {"nu", true}, {"na", false}};
    return answers.at(test.substr(0, 2));
}

static u64 convert(const Instruction &in, u64 bits) {
    Type to = in.types[0], from = in.types[1];
    if (to.kind != 'f' && from.kind != 'f' && !in.has("sat")) return fit(bits, from);
    long double value = number_of(bits, from);
    if (in.has("rni") || in.has("rzi") || in.has("rmi") || in.has("rpi")) value = nearbyintl(value);
    if (to.kind == 'f') return real_bits(in.has("sat") ? fminl(fmaxl(value, 0), 1) : value, to);
    long double end = ldexpl(1, to.bits - (to.kind == 's'));
    value = std::isnan(value) ? 0 : fminl(fmaxl(value, to.kind == 's' ? -end : 0), end - 1);
    return value < 0 ? (u64) (s64) value : (u64) value;
}

struct Launch {
    Module &module;
    void *(*global_memory)(u64 address, size_t size);
    u64 dynamic_start;
    vector<char> shared;
};

class Thread {
    struct Frame { const Function *function; u64 start; size_t next; vector<u64> registers; };
    Launch &launch;
    vector<Frame> frames;
    vector<char> stack;

    u64 get(const Operand &o) {
        if (o.special >= 0) return specials[o.special];
        u64 value = o.number + (o.reg < 0 ? 0 : frames.back().registers[o.reg]) + (o.dynamic ? launch.dynamic_start : 0)
                    + (o.in_frame ? BASE[LOCAL] + frames.back().start : 0);
        return o.negated ? !value : value;
    }

    void set(const Operand &o, u64 value, Type type) { frames.back().registers.at(o.reg) = fit(value, type); }

    char *memory(Space space, u64 address, u64 size, u64 alignment = 1) {
        if (address % alignment) fail("a misaligned address");
        if (space == GENERIC && address < BASE[GLOBAL]) space = Space(address >> SPACE_SHIFT), address = (uint32_t) address;
        else if (space == GENERIC) space = GLOBAL;
        if (space == GLOBAL && address >= 2 * BASE[GLOBAL]) return (char *) launch.global_memory(address, size);
        if (space == GENERIC || space > LOCAL) fail("a generic address in no space");
        vector<char> &bytes = space == LOCAL ? stack : space == SHARED ? launch.shared : launch.module.memory[space];
        if (address < BASE[space] || address - BASE[space] + size > bytes.size()) fail("an address outside its space");
        return &bytes[address - BASE[space]];
    }

    void transfer(const Instruction &in, const Operand &address, const Operand &value) {
        vector<Operand> parts = value.parts.empty() ? vector<Operand>{value} : value.parts;
        u64 size = in.types[0].bits / 8, all = size * parts.size();
        char *place = memory(in.space, get(address), all, all);
        for (const Operand &part : parts) {
            u64 bits = in.op == "st" ? get(part) : 0;
            if (in.op == "st") memcpy(place, &bits, size);
            else memcpy(&bits, place, size), set(part, bits, in.types[0]);
            place += size;
        }
    }

    void atomic(const Instruction &in) {
        Type type = in.types[0];
        u64 old = 0, size = type.bits / 8, b = get(in.operands[2]);
        char *place = memory(in.space, get(in.operands[1]), size, size);
        memcpy(&old, place, size);
        Instruction plain = in;
        for (const char *op : {"add", "min", "max", "and", "or", "xor"}) plain.op = in.has(op) ? op : plain.op;
        u64 result = in.has("exch") ? b
                     : in.has("cas") ? (fit(old, type) == fit(b, type) ? get(in.operands[3]) : old)
                                     : compute(plain, old, b, 0, 0);
        memcpy(place, &result, size);
        set(in.operands[0], old, type);
    }

    void move(const Instruction &in) {
        const vector<Operand> &to = in.operands[0].parts, &from = in.operands[1].parts;
        Type part = {'b', in.types[0].bits / (int) std::max<size_t>(1, to.size() + from.size())};
        u64 value = get(in.operands[1]);
        for (size_t i = 0; i < from.size(); i++) value |= fit(get(from[i]), part) << part.bits * i;
        for (size_t i = 0; i < to.size(); i++) set(to[i], value >> part.bits * i, part);
        if (to.empty()) set(in.operands[0], value, in.types[0]);
    }

    static u64 compute(const Instruction &in, u64 a, u64 b, u64 c, u64 d) {
        Type type = in.types.at(0);
        if (in.op == "selp") return c ? a : b;
        if (in.op == "cvt") return convert(in, a);
        if (in.op == "setp") return compare(in, number_of(a, type), number_of(b, type));
        if (in.op == "cvta") return in.space == GLOBAL ? a : a + (in.has("to") ? -1 : 1) * ((u64) in.space << SPACE_SHIFT);
        if (type.kind != 'f') return integer_operation(in, type, a, b, c, d);
        // A driver may fuse a multiplication that names no rounding with an addition. Compilers fuse for themselves
        // where they may, so the tests' PTX has no need of one, and could not keep FP_CONTRACT OFF with it.
        if (in.op == "mul" && !in.has("rn")) fail("a multiplication that may be fused: " + in.text);
        return type.bits == 32 ? bits_as<u64>(real_operation<float>(in, real(a, type), real(b, type), real(c, type)))
                               : bits_as<u64>(real_operation<double>(in, real(a, type), real(b, type), real(c, type)));
    }

    void arithmetic(const Instruction &in) {
        u64 given[4] = {};
        for (size_t i = 1; i < in.operands.size(); i++) given[i - 1] = get(in.operands[i]);
        bool rounds = in.text.find(".r") != string::npos;
        if (rounds)
            fesetround(in.has("rz") || in.has("rzi") ? FE_TOWARDZERO : in.has("rm") || in.has("rmi") ? FE_DOWNWARD
                       : in.has("rp") || in.has("rpi") ? FE_UPWARD : FE_TONEAREST);
        u64 result = compute(in, given[0], given[1], given[2], given[3]);
        if (rounds) fesetround(FE_TONEAREST);
        Type type = in.types[0];
        set(in.operands[0], result, in.op == "setp" ? Type{'p', 1} : Type{type.kind, type.bits << in.has("wide")});
    }

    // The arguments are copied in, and the results out, between the caller's .param variables and the callee's.
    void call(const Instruction &in) {
        size_t name = in.operands[0].name.empty();
        auto callee = launch.module.functions.find(in.operands[name].name);
        if (callee == launch.module.functions.end()) fail("a call of " + in.operands[name].name);
        vector<vector<char>> arguments;
        for (const Function::Slot &slot : callee->second.parameters) {
            char *from = memory(LOCAL, get(in.operands.at(name + 1).parts.at(arguments.size())), slot.size);
            arguments.emplace_back(from, from + slot.size);
        }
        enter(callee->second, arguments);
    }

    void leave() {
        Frame done = frames.back();
        frames.pop_back();
        for (const Function::Slot &slot : done.function->results) {
            const Instruction &call = frames.back().function->code[frames.back().next - 1];
            memcpy(memory(LOCAL, get(call.operands[0].parts.at(0)), slot.size), &stack[done.start + slot.offset], slot.size);
        }
        stack.resize(done.start);
    }

public:
    u64 specials[12];

    explicit Thread(Launch &of) : launch(of) {}

    void enter(const Function &function, const vector<vector<char>> &arguments) {
        u64 start = (stack.size() + 127) / 128 * 128;
        stack.resize(start + function.frame_size, UNSET);
        for (size_t i = 0; i < arguments.size(); i++)
            memcpy(&stack[start + function.parameters[i].offset], arguments[i].data(), arguments[i].size());
        frames.push_back({&function, start, 0, vector<u64>(function.registers.size())});
    }

    // Returns true at a barrier, and false at the end.
    bool run() {
        while (!frames.empty()) {
            Frame &frame = frames.back();
            const Instruction &in = frame.function->code.at(frame.next++);
            if (!get(in.guard) || in.op == "membar") continue;
            if (in.op == "bar") return true;
            if (in.op == "bra") frame.next = frame.function->labels.at(in.operands[0].name);
            else if (in.op == "ld") transfer(in, in.operands[1], in.operands[0]);
            else if (in.op == "st") transfer(in, in.operands[0], in.operands[1]);
            else if (in.op == "mov") move(in);
            else if (in.op == "atom") atomic(in);
            else if (in.op == "call") call(in);
            else if (in.op == "ret") leave();
            else arithmetic(in);
        }
        return false;
    }
};

// Runs a launch to its end. The sizes are the block's and then the grid's. Returns whether the kernel allows the block.
extern "C" int ptx_run(const char *text, const char *name, const unsigned sizes[6], unsigned dynamic_bytes,
                       void **given, void *(*global_memory)(u64, size_t)) {
    static std::map<const char *, Module> modules;
    if (!modules.count(text)) Parser(text, modules[text]);
    Module &module = modules[text];
    const Function &kernel = module.functions.at(name);
    for (size_t axis = 0; axis < kernel.required_block.size(); axis++)
        if (kernel.required_block[axis] != sizes[axis]) return 0;
    vector<vector<char>> arguments;
    for (const Function::Slot &slot : kernel.parameters) arguments.emplace_back((char *) *given, (char *) *given + slot.size), given++;
    u64 fixed = (module.memory[SHARED].size() + 127) / 128 * 128;
    for (u64 block = 0; block < (u64) sizes[3] * sizes[4] * sizes[5]; block++) {
        Launch launch = {module, global_memory, BASE[SHARED] + fixed, vector<char>(fixed + dynamic_bytes, UNSET)};
        vector<Thread> threads(sizes[0] * sizes[1] * sizes[2], Thread(launch));
        for (u64 i = 0; i < threads.size(); i++) {
            u64 *specials = threads[i].specials, thread_rest = i, block_rest = block;
            for (int axis = 0; axis < 3; axis++) {
                specials[axis] = thread_rest % sizes[axis], thread_rest /= specials[3 + axis] = sizes[axis];
                specials[6 + axis] = block_rest % sizes[3 + axis], block_rest /= specials[9 + axis] = sizes[3 + axis];
            }
            threads[i].enter(kernel, arguments);
        }
        for (size_t waiting = 1; waiting;) {
            waiting = 0;
            for (Thread &thread : threads) waiting += thread.run();
            if (waiting && waiting != threads.size()) fail("only some of a block's threads reach a barrier");
        }
    }
    return 1;
}
