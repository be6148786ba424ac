// Makes the inputs, runs a program on the host and on the device, and compares the results by their bits.
struct Program { u32 seed, blocks, threads; Body *kernel, *reference; };

static u64 next_random(u64* state) {
    u64 z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

// Any bits, or a small number, or one beside a power of two.
static u64 edgy_integer(u64* state) {
    u64 x = next_random(state), kind = next_random(state) % 4;
    return kind == 0 ? x % 41 - 8 : kind == 1 ? (1ull << (x % 8 * 8 + 7)) - (x >> 8) % 3 : x;
}

static f64 edgy_float(u64* state) {
    static const f64 edges[] = {0.0, -0.0, 1, -1, 0.5, 2.5, 1e-40, 1e-310, 3e38, 1e300, 0x1p31, INFINITY, NAN};
    u64 x = next_random(state);
    f64 ordinary = ldexp((f64)(i64)x, (int)(x >> 4 & 15) - 68);
    switch (x % 16) {
        case 0: case 1: return edges[(x >> 4) % (sizeof edges / sizeof *edges)];
        case 2: case 3: return copysign(0, ordinary);
        case 4: return ldexp(ordinary, -126); // Among and near the denormal singles.
        default: return ordinary;
    }
}

static u32 edgy_half(Format format, u64* state) {
    u64 x = next_random(state);
    return x % 4 ? host::encode(format, edgy_float(state)) : x >> 8 & (x & 4 ? 0xffff : 0x87ff);
}

static f64 small_whole(u64* state) { return (f64)(next_random(state) % 9) - 4; }

// Runs one program on both sides and prints the outcome. An error from the device ends the process.
static bool check(const Program& program) {
    static Inputs in;
    static Outputs expected, got;
    u64 state = program.seed, *s = &state;
    for (int i = 0; i < INPUTS; i++) {
        in.of_u8[i] = edgy_integer(s), in.of_i8[i] = edgy_integer(s);
        in.of_u16[i] = edgy_integer(s), in.of_i16[i] = edgy_integer(s);
        in.of_u32[i] = edgy_integer(s), in.of_i32[i] = edgy_integer(s);
        in.of_u64[i] = edgy_integer(s), in.of_i64[i] = edgy_integer(s);
        in.of_f32[i] = edgy_float(s), in.of_f64[i] = edgy_float(s);
        for (int half = 0; half < 2; half++) {
            in.of_f16[i] = in.of_f16[i] << 16 | edgy_half(F16, s);
            in.of_bf16[i] = in.of_bf16[i] << 16 | edgy_half(BF16, s);
            in.whole_f16[i] = in.whole_f16[i] << 16 | host::encode(F16, small_whole(s));
            in.whole_bf16[i] = in.whole_bf16[i] << 16 | host::encode(BF16, small_whole(s));
        }
        in.whole_tf32[i] = reinterpret<u32>((f32)small_whole(s));
    }
    Uniforms uniforms = {(u32)next_random(s), (i32)edgy_integer(s), next_random(s), (f32)edgy_float(s), edgy_float(s)};

    memset(&expected, 0, sizeof expected);
    host::launch = {program.reference, &in, &expected, uniforms};
    host::block_size = program.threads;
    for (host::block = 0; host::block < program.blocks; host::block++) host::run_block();

    Inputs* device_in;
    Outputs* device_out;
    void* arguments[] = {&device_in, &device_out, &uniforms};
    cudaError_t error;
    if ((error = cudaMalloc(&device_in, sizeof in)) || (error = cudaMalloc(&device_out, sizeof got)) ||
        (error = cudaMemcpy(device_in, &in, sizeof in, cudaMemcpyHostToDevice)) ||
        (error = cudaMemset(device_out, 0, sizeof got)) ||
        (error = cudaLaunchKernel((void*)program.kernel, program.blocks, program.threads, arguments, 0, 0)) ||
        (error = cudaMemcpy(&got, device_out, sizeof got, cudaMemcpyDeviceToHost)) ||
        (error = cudaFree(device_in)) || (error = cudaFree(device_out))) {
        printf("%u failed: %s\n", program.seed, cudaGetErrorName(error));
        exit(1);
    }

    u32 wrong = 0, first_wrong = 0, digest = 0, want[sizeof got / 4], have[sizeof got / 4];
    memcpy(want, &expected, sizeof want);
    memcpy(have, &got, sizeof have);
    for (u32 i = 0; i < sizeof got / 4; i++) {
        digest = mix(digest, have[i]);
        if (want[i] != have[i] && !wrong++) first_wrong = i;
    }
    if (wrong)
        printf("%u wrong: %u words, first word %u is %08x for %08x, digest %08x\n", program.seed, wrong,
               first_wrong, have[first_wrong], want[first_wrong], digest);
    else
        printf("%u right\n", program.seed);
    fflush(stdout);
    return !wrong;
}

// Checks the programs whose seeds are named on the command line, or all of them.
static int check_all(const Program* programs, int count, int argc, char** argv) {
    bool right = true;
    for (int i = 0; i < count; i++) {
        bool chosen = argc == 1;
        for (int arg = 1; arg < argc; arg++) chosen |= strtoul(argv[arg], 0, 10) == programs[i].seed;
        if (chosen) right &= check(programs[i]);
    }
    return !right;
}
