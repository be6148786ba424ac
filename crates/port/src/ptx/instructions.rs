//! What each PTX instruction means, in terms of CUDA's intrinsics and `compat/hip/ptx.h`.

/// An opcode without its type, the kinds of type that it takes, and its value. `$1` is the first source, read as that
/// type; `#1` is the same as an unsigned word; `T` is the type, `U` its unsigned twin, and `W` the one twice as wide.
const VALUES: &[(&str, &str, &str)] = &[
    ("mov", "busfp", "$1"),
    ("add", "us", "U($1) + U($2)"),
    ("sub", "us", "U($1) - U($2)"),
    ("add.cc", "us", "redden::add<U>($1, $2, false, &ptx_carry)"),
    ("addc", "us", "redden::add<U>($1, $2, ptx_carry)"),
    ("addc.cc", "us", "redden::add<U>($1, $2, ptx_carry, &ptx_carry)"),
    ("sub.cc", "us", "redden::subtract<U>($1, $2, true, &ptx_carry)"),
    ("subc", "us", "redden::subtract<U>($1, $2, ptx_carry)"),
    ("subc.cc", "us", "redden::subtract<U>($1, $2, ptx_carry, &ptx_carry)"),
    ("mul.lo", "us", "U(1u * U($1) * U($2))"),
    ("mul.hi", "us", "W($1) * W($2) >> 8 * sizeof(T)"),
    ("mad.lo", "us", "1u * U($1) * U($2) + U($3)"),
    ("mad.hi", "us", "U(W($1) * W($2) >> 8 * sizeof(T)) + U($3)"),
    ("mad.lo.cc", "us", "redden::add<U>(U($1) * U($2), $3, false, &ptx_carry)"),
    ("mad.hi.cc", "us", "redden::add<U>(W($1) * W($2) >> 8 * sizeof(T), $3, false, &ptx_carry)"),
    ("madc.lo", "us", "redden::add<U>(U($1) * U($2), $3, ptx_carry)"),
    ("madc.hi", "us", "redden::add<U>(W($1) * W($2) >> 8 * sizeof(T), $3, ptx_carry)"),
    ("madc.lo.cc", "us", "redden::add<U>(U($1) * U($2), $3, ptx_carry, &ptx_carry)"),
    ("madc.hi.cc", "us", "redden::add<U>(W($1) * W($2) >> 8 * sizeof(T), $3, ptx_carry, &ptx_carry)"),
    ("min", "us", "$1 < $2 ? $1 : $2"),
    ("max", "us", "$1 > $2 ? $1 : $2"),
    ("abs", "s", "$1 < 0 ? -U($1) : U($1)"),
    ("neg", "s", "-U($1)"),
    ("and", "bp", "$1 & $2"),
    ("or", "bp", "$1 | $2"),
    ("xor", "bp", "$1 ^ $2"),
    ("not", "b", "~$1"),
    ("not", "p", "!$1"),
    ("shl", "b", "#2 < 8 * sizeof(T) ? $1 << #2 : 0"),
    ("shr", "bus", "redden::shift_right($1, #2)"),
    ("brev", "b", "__brevll($1) >> (64 - 8 * sizeof(T))"),
    ("bfe", "us", "redden::extract($1, #2, #3)"),
    ("bfi", "b", "redden::insert($1, $2, #3, #4)"),
    ("lop3", "b", "redden::look_up($1, $2, $3, #4)"),
    ("prmt", "b", "redden::permute($1, $2, $3)"),
    ("shf.l.wrap", "b", "__funnelshift_l($1, $2, $3)"),
    ("shf.r.wrap", "b", "__funnelshift_r($1, $2, $3)"),
    ("shf.l.clamp", "b", "__funnelshift_lc($1, $2, $3)"),
    ("shf.r.clamp", "b", "__funnelshift_rc($1, $2, $3)"),
    ("selp", "busf", "#3 ? $1 : $2"),
    ("add", "f", "$1 + $2"),
    ("sub", "f", "$1 - $2"),
    ("mul", "f", "$1 * $2"),
    ("min", "f", "fmin($1, $2)"),
    ("max", "f", "fmax($1, $2)"),
    ("abs", "f", "fabs($1)"),
    ("neg", "f", "-$1"),
    ("copysign", "f", "copysign($2, $1)"),
    ("ex2.approx", "f", "exp2($1)"),
    ("lg2.approx", "f", "log2($1)"),
    ("sin.approx", "f", "__sinf($1)"),
    ("cos.approx", "f", "__cosf($1)"),
    ("tanh.approx", "f", "tanh($1)"),
    ("rcp.approx", "f", "1 / $1"),
    ("div.approx", "f", "$1 / $2"),
    ("div.full", "f", "$1 / $2"),
    ("sqrt.approx", "f", "sqrt($1)"),
    ("rsqrt.approx", "f", "1 / sqrt($1)"),
    ("activemask", "b", "__activemask()"),
    ("vote.sync.ballot", "b", "__ballot_sync(#2, #1)"),
    ("vote.sync.any", "p", "__any_sync(#2, #1)"),
    ("vote.sync.all", "p", "__all_sync(#2, #1)"),
    ("shfl.sync.idx", "b", "redden::shuffle<'i'>($1, #2, #3)"),
    ("shfl.sync.up", "b", "redden::shuffle<'u'>($1, #2, #3)"),
    ("shfl.sync.down", "b", "redden::shuffle<'d'>($1, #2, #3)"),
    ("shfl.sync.bfly", "b", "redden::shuffle<'b'>($1, #2, #3)"),
];

/// The same for results that have another type than the sources.
const OTHER_RESULTS: &[(&str, &str, &str)] = &[
    ("mul.wide", "us", "W($1) * W($2)"),
    ("popc", "b", "__builtin_popcountll($1)"),
    ("clz", "b", "int(8 * sizeof(T)) - 1 - redden::highest_bit($1)"),
    ("bfind", "us", "redden::highest_bit($1)"),
    ("setp.eq", "busf", "$1 == $2"),
    ("setp.ne", "bus", "$1 != $2"),
    ("setp.lt", "usf", "$1 < $2"),
    ("setp.le", "usf", "$1 <= $2"),
    ("setp.gt", "usf", "$1 > $2"),
    ("setp.ge", "usf", "$1 >= $2"),
];

#[derive(Clone, Copy)]
pub struct Type {
    pub name: &'static str,
    /// The first letter of PTX's name for it.
    kind: char,
    bits: u32,
}

impl Type {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "pred" => Self::new('p', 1),
            _ => Self::new(name.chars().next()?, name.get(1..)?.parse().ok()?),
        }
    }

    fn new(kind: char, bits: u32) -> Option<Self> {
        let name = match (kind, bits) {
            ('p', 1) => "bool",
            ('b' | 'u', 8) => "uint8_t",
            ('b' | 'u', 16) => "uint16_t",
            ('b' | 'u', 32) => "uint32_t",
            ('b' | 'u', 64) => "uint64_t",
            ('b' | 'u', 128) => "__uint128_t",
            ('s', 8) => "int8_t",
            ('s', 16) => "int16_t",
            ('s', 32) => "int32_t",
            ('s', 64) => "int64_t",
            ('s', 128) => "__int128_t",
            ('f', 32) => "float",
            ('f', 64) => "double",
            _ => return None,
        };
        Some(Self { name, kind, bits })
    }
}

/// Whether an opcode is PTX's by its look. Other processors have dots in theirs too, but not PTX's types and spaces.
pub fn is_ptx(opcode: &str) -> bool {
    const WORDS: [&str; 16] = [
        "reg", "sync", "aligned", "async", "global", "shared", "cta", "gl", "gpu", "sys", "volatile", "pred",
        "approx", "f16x2", "bf16x2", "arrive",
    ];
    // ARM's vector instructions have types like PTX's.
    let is_arm = opcode.starts_with('v')
        && !["vote", "vadd4", "vsub4", "vabsdiff", "vmad", "vset"]
            .iter()
            .any(|start| opcode.starts_with(start));
    !is_arm
        && opcode
            .split('.')
            .skip(1)
            .any(|part| WORDS.contains(&part) || Type::named(part).is_some() || part.starts_with("shared::"))
}

pub fn reads_carry(instruction: &str) -> bool {
    ["addc.", "subc.", "madc."].iter().any(|start| instruction.starts_with(start))
}

pub fn special_register(name: &str) -> Option<String> {
    let built_in = |(register, axis): (&str, &str)| {
        let variable =
            [("tid", "threadIdx"), ("ntid", "blockDim"), ("ctaid", "blockIdx"), ("nctaid", "gridDim")];
        variable
            .iter()
            .find(|(ptx, _)| *ptx == register)
            .map(|(_, variable)| format!("unsigned({variable}.{axis})"))
    };
    let value = match name {
        "laneid" => "__lane_id()",
        "lanemask_eq" => "(1u << __lane_id())",
        "lanemask_lt" => "((1u << __lane_id()) - 1)",
        "lanemask_le" => "((2u << __lane_id()) - 1)",
        "lanemask_gt" => "(~1u << __lane_id())",
        "lanemask_ge" => "(~0u << __lane_id())",
        "clock" | "clock64" => "clock64()",
        _ => return name.split_once('.').and_then(built_in),
    };
    Some(value.into())
}

pub struct Instruction<'a> {
    parts: Vec<&'a str>,
    /// As C++. Each is a list, so that a vector is one.
    operands: Vec<Vec<String>>,
}

impl<'a> Instruction<'a> {
    pub fn new(opcode: &'a str, operands: Vec<Vec<String>>) -> Self {
        Self { parts: opcode.split('.').collect(), operands }
    }

    /// One expression that does what it does.
    pub fn code(&self) -> Option<String> {
        let plain = match (&self.parts[..], &self.operands[..]) {
            (["bar" | "barrier", "sync", ..], [id]) if id[0] == "0" => "__syncthreads()",
            (["bar", "warp", "sync"], _) => "__syncwarp()",
            (["membar" | "fence", .., "cta"], []) => "__threadfence_block()",
            (["membar" | "fence", .., "gl" | "gpu"], []) => "__threadfence()",
            (["membar" | "fence", .., "sys"], []) => "__threadfence_system()",
            (["trap"], []) => "__builtin_trap()",
            (["exit"], []) => "return",
            (["nanosleep", _], [time]) => return Some(format!("__nanosleep({})", time[0])),
            (["prefetch" | "prefetchu", ..], [address]) => return Some(format!("(void){}", address[0])),
            (["ld" | "ldu" | "st", ..], [_, _]) => return self.access(),
            (["mov", _], [to, from]) if to.len() + from.len() == 3 => return self.halves(),
            _ => return Some(format!("redden::put({}, {})", self.scalar(0)?, self.value()?)),
        };
        Some(plain.into())
    }

    fn scalar(&self, index: usize) -> Option<&str> {
        if let [only] = &self.operands.get(index)?[..] { Some(only) } else { None }
    }

    fn read(&self, index: usize, ty: Type) -> Option<String> {
        let operand = self.scalar(index)?;
        let is_literal = operand.starts_with(|c: char| c.is_ascii_digit() || c == '-');
        Some(if is_literal {
            format!("{}({operand})", ty.name)
        } else {
            format!("redden::as<{}>({operand})", ty.name)
        })
    }

    fn value(&self) -> Option<String> {
        let (ty, stem) = self.parts.split_last()?;
        let ty = Type::named(ty).filter(|ty| ty.bits < 128)?;
        let flushes = stem.contains(&"ftz");
        let stem = Vec::from_iter(stem.iter().copied().filter(|part| *part != "ftz"));
        let flushed = |value: String| if flushes { format!("redden::flush({value})") } else { value };
        let sources = |ty| {
            Option::<Vec<_>>::from_iter(
                (1..self.operands.len()).map(|index| self.read(index, ty).map(flushed)),
            )
        };
        let find = |table: &[(&str, &str, &'static str)]| {
            table
                .iter()
                .find(|(name, kinds, _)| *name == stem.join(".") && kinds.contains(ty.kind))
                .map(|row| row.2)
        };
        match stem[..] {
            [op @ ("add" | "sub" | "mul" | "div" | "rcp" | "sqrt" | "fma"), mode]
                if ty.kind == 'f'
                    && let Some(mode) = rounding(mode) =>
            {
                let name = match (op, ty.bits) {
                    ("fma", 32) => "fmaf".into(),
                    ("fma", _) => "fma".into(),
                    (_, bits) => format!("{}{op}", if bits == 32 { 'f' } else { 'd' }),
                };
                Some(flushed(format!("__{name}_{mode}({})", sources(ty)?.join(", "))))
            }
            ["cvt", to]
                if let Some(to) = Type::named(to)
                    && (ty.kind == 'f') == (to.kind == 'f')
                    && (ty.kind != 'f' || to.bits > ty.bits) =>
            {
                Some(format!("{}({})", to.name, sources(ty)?.first()?))
            }
            ["cvt", mode, to] if let Some(to) = Type::named(to) => {
                let word = |ty: Type| match (ty.kind, ty.bits) {
                    ('f', _) => Some(ty.name),
                    (kind, 32) => Some(if kind == 's' { "int" } else { "uint" }),
                    (kind, 64) => Some(if kind == 's' { "ll" } else { "ull" }),
                    _ => None,
                };
                let (from, into, mode) = (word(ty)?, word(to)?, rounding(mode.trim_end_matches('i'))?);
                let mode = if ty.bits == 32 && into == "double" && ty.kind != 'f' { "rn" } else { mode };
                (from != into && (ty.kind == 'f' || to.kind == 'f')).then_some(())?;
                Some(format!("__{from}2{into}_{mode}({})", sources(ty)?.first()?))
            }
            ["dp4a", other] if other == self.parts[2] => Some(format!("__dp4a({})", sources(ty)?.join(", "))),
            _ => match find(VALUES) {
                Some(pattern) => {
                    Some(flushed(format!("{}({})", ty.name, self.fill(pattern, ty, &sources(ty)?)?)))
                }
                None => self.fill(find(OTHER_RESULTS)?, ty, &sources(ty)?),
            },
        }
    }

    /// `None` unless the pattern uses exactly the instruction's sources, but for a shuffle's mask.
    fn fill(&self, pattern: &str, ty: Type, sources: &[String]) -> Option<String> {
        let (mut code, mut letters, mut highest) = (String::new(), pattern.chars(), 0);
        while let Some(letter) = letters.next() {
            match letter {
                '$' | '#' => {
                    let index = letters.next()?.to_digit(10)? as usize;
                    highest = highest.max(index);
                    code += &if letter == '$' {
                        sources.get(index - 1)?.clone()
                    } else {
                        self.read(index, Type::new('u', 32)?)?
                    };
                }
                'T' => code += ty.name,
                'U' => code += Type::new('u', ty.bits)?.name,
                'W' => code += Type::new(ty.kind, 2 * ty.bits)?.name,
                _ => code.push(letter),
            }
        }
        (highest + usize::from(self.parts[0] == "shfl") == sources.len()).then_some(code)
    }

    /// `mov` between a register and its two halves.
    fn halves(&self) -> Option<String> {
        let whole = Type::named(self.parts[1]).filter(|ty| ty.kind == 'b')?;
        let half = Type::new('b', whole.bits / 2)?;
        let (w, h, bits) = (whole.name, half.name, half.bits);
        Some(match (&self.operands[0][..], &self.operands[1][..]) {
            ([to], [low, high]) => format!(
                "redden::put({to}, {w}({w}(redden::as<{h}>({high})) << {bits} | redden::as<{h}>({low})))"
            ),
            ([low, high], [from]) => {
                format!(
                    "redden::put({low}, {h}(redden::as<{w}>({from}))), redden::put({high}, {h}(redden::as<{w}>({from}) >> {bits}))"
                )
            }
            _ => return None,
        })
    }

    /// A load or store through a generic or global address. Hints to the caches are dropped.
    fn access(&self) -> Option<String> {
        let (ty, modifiers) = self.parts[1..].split_last()?;
        let (ty, is_store) = (Type::named(ty)?, self.parts[0] == "st");
        let mut order = None;
        for modifier in modifiers {
            match *modifier {
                "acquire" => order = Some("ACQUIRE"),
                "release" => order = Some("RELEASE"),
                "relaxed" | "volatile" | "cg" | "cv" | "wt" => order = order.or(Some("RELAXED")),
                "global" | "weak" | "nc" | "ca" | "cs" | "lu" | "wb" | "cta" | "gpu" | "sys" | "v2"
                | "v4" => {}
                hint if hint.starts_with("L1::") || hint.starts_with("L2::") => {}
                _ => return None,
            }
        }
        let address = self.scalar(usize::from(!is_store))?;
        let element = |(index, value): (usize, &String)| {
            let (place, name) = (format!("({}*){address} + {index}", ty.name), ty.name);
            match (is_store, order) {
                (true, Some(order)) => {
                    format!("redden::store<__ATOMIC_{order}>({place}, redden::as<{name}>({value}))")
                }
                (true, None) => format!("*({place}) = redden::as<{name}>({value})"),
                (false, Some(order)) => {
                    format!("redden::put({value}, redden::load<__ATOMIC_{order}>({place}))")
                }
                (false, None) => format!("redden::put({value}, *({place}))"),
            }
        };
        Some(Vec::from_iter(self.operands[usize::from(is_store)].iter().enumerate().map(element)).join(", "))
    }
}

/// The suffix of CUDA's intrinsics for one of PTX's modes.
fn rounding(mode: &str) -> Option<&'static str> {
    [("rn", "rn"), ("rz", "rz"), ("rm", "rd"), ("rp", "ru")]
        .into_iter()
        .find(|(ptx, _)| *ptx == mode)
        .map(|pair| pair.1)
}
