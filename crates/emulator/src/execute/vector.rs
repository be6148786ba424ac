//! The vector ALU: fetches operands as rows, applies an operation, and writes the active lanes.

use super::{Mode, Setting, State};
use crate::isa::float::{F16, Float};
use crate::isa::operation::{Env, Kind, Type, Width, for_each_simd_level};
use crate::isa::{
    Dpp, Field, LANES, Origin, Part, Placement, Rest, Row, Source, Vector, View, each_lane, sgpr,
};

/// Rows to work in, kept between instructions to save clearing them.
#[derive(Default)]
pub struct Workspace {
    operands: [[Row; 2]; 3],
    results: [[Row; 2]; 2],
    /// The estimate so far, if one is wanted.
    pub lds_cycles: Option<u64>,
}

impl Workspace {
    pub fn new(estimates_cycles: bool) -> Self {
        Self { lds_cycles: estimates_cycles.then_some(0), ..Self::default() }
    }
}

/// The lanes that an operation writes, and their flags.
type Masks = (u32, u32);

#[inline(always)]
pub fn compute(vector: &Vector, state: &mut State, workspace: &mut Workspace, setting: &Setting) {
    let result = &mut workspace.results[0];
    let masks = evaluate(vector, state, &mut workspace.operands, result, setting);
    commit(vector, state, result, masks);
}

/// The result of an operation whose sources are all scalars. It is computed whatever EXEC says.
pub fn compute_uniform(
    vector: &Vector,
    state: &mut State,
    workspace: &mut Workspace,
    setting: &Setting,
) -> u32 {
    let mut own = vector.clone();
    own.sources[0].origin = Origin::Constant(state.uniform(vector.sources[0].origin));
    let (exec, result) = (state.exec(), &mut workspace.results[0]);
    state.set_sgpr(sgpr::EXEC, 1);
    evaluate(&own, state, &mut workspace.operands, result, setting);
    state.set_sgpr(sgpr::EXEC, exec);
    result[0].0[0] & vector.part.mask()
}

/// Both operations read their operands before either writes.
#[inline(always)]
pub fn compute_pair([x, y]: &[Vector; 2], state: &mut State, workspace: &mut Workspace, setting: &Setting) {
    let [first, second] = &mut workspace.results;
    let first_masks = evaluate(x, state, &mut workspace.operands, first, setting);
    let second_masks = evaluate(y, state, &mut workspace.operands, second, setting);
    commit(x, state, first, first_masks);
    commit(y, state, second, second_masks);
}

#[inline(always)]
fn commit(vector: &Vector, state: &mut State, result: &mut [Row; 2], (lanes, flags): Masks) {
    state.set_sgpr(vector.flag_target, flags & lanes);
    let Some(ty) = vector.operation.result else { return };
    let target = usize::from(vector.target);
    if ty.width == Width::Word {
        return state.vgprs[target].merge(&result[0], lanes, u32::MAX);
    }
    if vector.part == Part::High {
        result[0].apply(|value| value << 16);
    }
    state.vgprs[target].merge(&result[0], lanes, vector.part.mask());
    if ty.width == Width::Double {
        state.vgprs[target + 1].merge(&result[1], lanes, u32::MAX);
    }
}

/// Most instructions have no modifier and run in the default mode, and go straight to their kernel.
#[inline(always)]
fn evaluate(
    vector: &Vector,
    state: &State,
    spare: &mut [[Row; 2]; 3],
    result: &mut [Row; 2],
    setting: &Setting,
) -> Masks {
    type General = unsafe fn(&Vector, &State, &mut [[Row; 2]; 3], &mut [Row; 2], &Setting) -> Masks;
    static GENERAL: [General; 3] = for_each_simd_level!(
        <> (vector: &Vector, state: &State, spare: &mut [[Row; 2]; 3], result: &mut [Row; 2], setting: &Setting) -> Masks {
            evaluate_generally(vector, state, spare, result, setting)
        }
    );
    let direct = vector.unmodified && (!vector.float || state.mode.is_default() && setting.perturbation == 0);
    let Some(kernels) = vector.operation.kernels.as_ref().filter(|_| direct) else {
        // SAFETY: `Setting::new` checked that the host has this level.
        return unsafe { GENERAL[setting.simd as usize](vector, state, spare, result, setting) };
    };
    let [a, b, c] = spare;
    let a = fetch_unaltered(vector.sources[0].origin, state, a);
    let b = fetch_unaltered(vector.sources[1].origin, state, b);
    let c = fetch_unaltered(vector.sources[2].origin, state, c);
    let flags = vector.flag_source.map_or(0, |source| state.uniform(source) as u32);
    let env = Env { ieee: true, variant: vector.variant, ..Env::default() };
    // SAFETY: as above.
    (state.exec(), unsafe { kernels[setting.simd as usize](a, b, c, flags, env, result) })
}

#[inline(always)]
fn evaluate_generally(
    vector: &Vector,
    state: &State,
    spare: &mut [[Row; 2]; 3],
    result: &mut [Row; 2],
    setting: &Setting,
) -> Masks {
    let (mode, mut lanes) = (state.mode, state.exec());
    let [a, b, c] = spare;
    let a = match &vector.dpp {
        None => fetch(&vector.sources[0], state, a),
        Some(dpp) => fetch_shuffled(&vector.sources[0], dpp, state, a, &mut lanes),
    };
    let (b, c) = (fetch(&vector.sources[1], state, b), fetch(&vector.sources[2], state, c));

    let flags = vector.flag_source.map_or(0, |source| state.uniform(source) as u32);
    let float = vector.operation.result.filter(|ty| ty.kind == Kind::Float);
    let ordinary = match float {
        Some(_) => {
            mode.rounds_to_nearest() && (setting.perturbation == 0 || !vector.operation.is_transcendental())
        }
        None => !vector.clamp,
    };
    let flags = match &vector.operation.kernels {
        Some(kernels) if ordinary => {
            let env = Env { ieee: mode.ieee(), variant: vector.variant, ..Env::default() };
            // SAFETY: `Setting::new` checked that the host has this level.
            unsafe { kernels[setting.simd as usize](a, b, c, flags, env, result) }
        }
        _ => lane_by_lane(
            vector,
            [a, b, c],
            flags,
            lanes,
            Env { perturbation: setting.perturbation, ..mode.env() },
            result,
        ),
    };
    if let Some(Type { width, .. }) = float {
        if vector.clamp || vector.output_scale != 0 {
            modify_output(vector, width, mode, result);
        }
        if mode.flushes_output(width) {
            flush(result, width);
        }
    }
    if let Some(placement) = vector.placement {
        place(placement, vector, state, &mut result[0]);
    }
    (lanes, flags)
}

#[inline(never)]
fn place(Placement { field, rest }: Placement, vector: &Vector, state: &State, result: &mut Row) {
    let is_half = vector.operation.result.is_some_and(|ty| ty.width == Width::Half);
    let mask = u32::MAX >> (32 - field.bits) << field.shift;
    for (value, old) in result.0.iter_mut().zip(state.vgpr(vector.target).0) {
        let own = if is_half { *value & 0xffff } else { *value };
        let placed = Field { shift: 0, ..field }.of(own, rest == Rest::Sign) << field.shift;
        *value = if rest == Rest::Kept { old & !mask | placed } else { placed };
    }
}

#[inline(never)]
fn lane_by_lane(
    vector: &Vector,
    sources: [&[Row; 2]; 3],
    flags: u32,
    lanes: u32,
    env: Env,
    result: &mut [Row; 2],
) -> u32 {
    let env = Env { clamp: vector.clamp, variant: vector.variant, ..env };
    let mut set = 0;
    for lane in each_lane(lanes) {
        let [a, b, c] = sources.map(|rows| u64::from(rows[0].0[lane]) | u64::from(rows[1].0[lane]) << 32);
        let (value, flag) =
            (vector.operation.evaluate)(a, b, c, flags >> lane & 1 != 0, Env { lane: lane as u8, ..env });
        (result[0].0[lane], result[1].0[lane]) = (value as u32, (value >> 32) as u32);
        set |= u32::from(flag) << lane;
    }
    set
}

/// Borrows a vector register, or spreads a scalar over `spare`.
#[inline(always)]
fn fetch_unaltered<'a>(origin: Origin, state: &'a State, spare: &'a mut [Row; 2]) -> &'a [Row; 2] {
    if let Origin::Vgpr(number) = origin {
        return state.vgpr_pair(number);
    }
    let value = state.uniform(origin);
    *spare = [Row([value as u32; LANES]), Row([(value >> 32) as u32; LANES])];
    spare
}

#[inline(always)]
fn fetch<'a>(source: &Source, state: &'a State, spare: &'a mut [Row; 2]) -> &'a [Row; 2] {
    let flushed = source.ty.kind == Kind::Float && state.mode.flushes_input(source.ty.width);
    if !(source.is_modified() || flushed) {
        return fetch_unaltered(source.origin, state, spare);
    }
    match source.origin {
        Origin::Vgpr(number) => *spare = *state.vgpr_pair(number),
        scalar => _ = fetch_unaltered(scalar, state, spare),
    }
    alter(source, flushed, spare);
    spare
}

#[inline(always)]
fn alter(source: &Source, flushed: bool, rows: &mut [Row; 2]) {
    match source.view {
        View::Plain => {}
        View::High => rows[0].apply(|value| value >> 16),
        View::Halves(low, high) => {
            let (low, high) = (Part::half(low).shift(), Part::half(high).shift());
            rows[0].apply(|value| value >> low & 0xffff | value >> high << 16);
        }
        View::Field(field, signed) => rows[0].apply(|value| field.of(value, signed)),
        View::Widened(part) => {
            rows[0].apply(|value| (F16((value >> part.shift()) as u16).widen() as f32).to_bits())
        }
    }
    let (keep, flip) = (!source.clear, source.flip);
    rows[usize::from(source.ty.width == Width::Double)].apply(|value| value & keep ^ flip);
    if flushed {
        flush(rows, source.ty.width);
    }
}

#[inline(always)]
fn flush(rows: &mut [Row; 2], width: Width) {
    let (exponent, sign) = match width {
        Width::Half => (0x7c00, 0x8000),
        Width::Word => (0x7f80_0000, 0x8000_0000),
        Width::Double => return flush_double(rows),
    };
    rows[0].apply(|value| if value & exponent == 0 { value & sign } else { value });
}

#[inline(never)]
fn flush_double(rows: &mut [Row; 2]) {
    map_floats(rows, f64::flushed);
}

fn map_floats<F: Float>(rows: &mut [Row; 2], change: impl Fn(F) -> F) {
    let [low, high] = rows;
    for (low, high) in low.0.iter_mut().zip(&mut high.0) {
        let value = change(F::from_raw(u64::from(*low) | u64::from(*high) << 32)).raw();
        (*low, *high) = (value as u32, (value >> 32) as u32);
    }
}

/// Applies `omod` and `clamp`.
#[inline(never)]
fn modify_output(vector: &Vector, width: Width, mode: Mode, rows: &mut [Row; 2]) {
    fn modify<F: Float>(vector: &Vector, mode: Mode, mut value: F) -> F {
        let scales = vector.always_scales || !mode.ieee() && mode.flushes_output(F::TYPE.width);
        if vector.output_scale != 0 && scales {
            value = value.ldexp([0, 1, 2, -1][usize::from(vector.output_scale)], mode.env());
            value = if value.exponent() == 0 { F::from_raw(0) } else { value };
        }
        if vector.clamp { value.saturated(mode.clamps_nan()) } else { value }
    }
    match width {
        Width::Half => map_floats(rows, |value: F16| modify(vector, mode, value)),
        Width::Word => map_floats(rows, |value: f32| modify(vector, mode, value)),
        Width::Double => map_floats(rows, |value: f64| modify(vector, mode, value)),
    }
}

/// Fetches the first source of a DPP instruction, and takes the lanes that must not write out of `lanes`.
#[inline(never)]
fn fetch_shuffled<'a>(
    source: &Source,
    dpp: &Dpp,
    state: &State,
    spare: &'a mut [Row; 2],
    lanes: &mut u32,
) -> &'a [Row; 2] {
    if let Origin::Vgpr(number) = source.origin {
        *lanes &= shuffle(dpp, state.vgpr(number), state.exec(), &mut spare[0]);
    }
    alter(source, source.ty.kind == Kind::Float && state.mode.flushes_input(source.ty.width), spare);
    spare
}

/// Returns the lanes that may write.
pub fn shuffle(dpp: &Dpp, source: &Row, exec: u32, result: &mut Row) -> u32 {
    let readable = if dpp.fetch_inactive { u32::MAX } else { exec };
    let mut valid = 0;
    for lane in 0..LANES {
        let from = dpp.from[lane].filter(|from| readable >> from & 1 != 0);
        result.0[lane] = from.map_or(0, |from| source.0[usize::from(from) % LANES]);
        valid |= u32::from(from.is_some()) << lane;
    }
    dpp.enabled & if dpp.zero_if_invalid { u32::MAX } else { valid }
}
