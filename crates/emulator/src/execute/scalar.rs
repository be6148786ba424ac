//! The scalar unit.

use super::global::Port;
use super::{Clock, Mode, Outcome, State, Surroundings, stop};
use crate::isa::float::{F16, Float};
use crate::isa::operation::{Env, Kind, Type, Value, Width};
use crate::isa::{
    Field, HardwareRegister, Origin, PRIVATE_APERTURE, SHARED_APERTURE, Scalar, ScalarLoad, ScalarWrite,
    System, sgpr,
};
use crate::{FaultKind, Violation};

/// The ordinary scalar registers, which relative moves must stay within.
const SGPR_COUNT: u32 = 106;

#[inline(always)]
pub fn compute(scalar: &Scalar, state: &mut State) {
    let [a, b, c] = scalar.sources;
    let (a, b, scc) = (state.uniform(a), state.uniform(b), state.sgpr(sgpr::SCC) != 0);
    let (value, flag) = if scalar.float {
        compute_float(scalar, [a, b, state.uniform(c)], state.mode)
    } else {
        (scalar.operation.evaluate)(a, b, 0, scc, Env::default())
    };
    match scalar.writes {
        ScalarWrite::Word => state.set_sgpr(scalar.target, value as u32),
        ScalarWrite::Pair => state.set_pair(scalar.target, value),
        ScalarWrite::SaveExec | ScalarWrite::AlsoExec => {
            state.set_sgpr(
                scalar.target,
                if scalar.writes == ScalarWrite::SaveExec { b } else { value } as u32,
            );
            state.set_sgpr(sgpr::EXEC, value as u32);
        }
        ScalarWrite::SaveExecPair | ScalarWrite::AlsoExecPair => {
            state.set_pair(scalar.target, if scalar.writes == ScalarWrite::SaveExecPair { b } else { value });
            state.set_pair(sgpr::EXEC, value);
        }
    }
    if scalar.operation.sets_flag {
        state.set_sgpr(sgpr::SCC, flag.into());
    }
}

#[inline(never)]
fn compute_float(scalar: &Scalar, mut values: [u64; 3], mode: Mode) -> (u64, bool) {
    let flush = |value: u64, ty: Type, enabled: bool| match (ty.kind, ty.width) {
        (Kind::Float, Width::Half) if enabled => F16::from_raw(value).flushed().raw(),
        (Kind::Float, Width::Word) if enabled => f32::from_raw(value).flushed().raw(),
        _ => value,
    };
    for (value, ty) in values.iter_mut().zip(scalar.operation.sources()) {
        *value = flush(*value, ty, mode.flushes_input(ty.width));
    }
    let [a, b, c] = values;
    let (value, flag) =
        (scalar.operation.evaluate)(a, b, c, false, Env { variant: scalar.variant, ..mode.env() });
    (scalar.operation.result.map_or(0, |ty| flush(value, ty, mode.flushes_output(ty.width))), flag)
}

pub fn load(load: &ScalarLoad, state: &mut State, port: &mut dyn Port) -> Outcome {
    // Each part of the address is aligned by itself.
    let ignored = u64::from(load.bytes.min(4)) - 1;
    let offset = (i64::from(load.offset) as u64 & !ignored)
        .wrapping_add(state.uniform(load.index) & 0xffff_ffff & !ignored);
    let (base, room) = match load.buffer {
        Some(_) if load.offset < 0 => {
            return stop(FaultKind::IllegalInstruction("a buffer's offset is negative".into()), None);
        }
        Some(descriptor) => super::buffer::scalar_extent(state, descriptor),
        None => (state.uniform(load.base), u64::MAX),
    };
    let address = (base & !ignored).wrapping_add(offset);
    let present = if load.buffer.is_some() { room.saturating_sub(offset).div_ceil(4) } else { room };
    let words = &mut state.sgprs[load.target.into()..][..load.words()];
    let (loaded, beyond) = words.split_at_mut(present.min(load.words() as u64) as usize);
    beyond.fill(0);
    if !loaded.is_empty() {
        port.load_scalar(address & !3, load.coherent, loaded)?;
    }
    if load.bytes < 4 {
        let field = Field { shift: address as u8 % 4 * 8, bits: 8 * load.bytes };
        words[0] = field.of(words[0], load.signed);
    }
    Ok(())
}

pub fn system(
    system: &System,
    address: u64,
    index: usize,
    state: &mut State,
    around: &mut Surroundings,
) -> Outcome {
    let setting = around.setting;
    let mut now = || {
        around.port.note_clock_read();
        match setting.clock {
            Clock::Instructions => setting.time + index as u64,
            Clock::Host => Clock::host_ticks(),
            Clock::Stopped(ticks) => ticks,
        }
    };
    match *system {
        System::Get { target, register, shift, mask } => {
            let value = match register {
                HardwareRegister::Mode => state.mode.0,
                HardwareRegister::Apertures => SHARED_APERTURE | PRIVATE_APERTURE >> 16,
                HardwareRegister::WaveId => setting.wave_index,
                HardwareRegister::Cycles { shift, mask } => (now() >> shift) as u32 & mask,
            };
            state.set_sgpr(target, value >> shift & mask);
        }
        System::SetMode { value, shift, mask } => {
            let mode = state.mode.0 & !(mask << shift) | (state.uniform(value) as u32 & mask) << shift;
            if mode & !Mode::KNOWN != 0 {
                return stop(FaultKind::Unsupported(format!("MODE bits {:#x}", mode & !Mode::KNOWN)), None);
            }
            state.mode = Mode(mode);
        }
        System::GetPc { target } => state.set_pair(target, setting.base.wrapping_add(address + 4)),
        System::RealTime { target, wide: true } => state.set_pair(target, now()),
        System::RealTime { target, wide: false } => state.set_sgpr(target, now() as u32),
        System::Relative { target, source, words, indexed_target } => {
            let indexed = |first: u8| {
                let number = state.sgpr(sgpr::M0).saturating_add(first.into());
                (number <= SGPR_COUNT - u32::from(words)).then_some(number as u8).ok_or(number)
            };
            let (target, source) = match source {
                _ if indexed_target => match indexed(target) {
                    Ok(target) => (target, source),
                    Err(number) => {
                        let register = format!("s{number}");
                        return stop(Violation::RegisterOutOfRange { register, declared: SGPR_COUNT }, None);
                    }
                },
                // A source out of range reads s0, and compilers rely on that being harmless.
                Origin::Sgpr(first) => (target, Origin::Sgpr(indexed(first).unwrap_or(0))),
                Origin::SgprPair(first) => (target, Origin::SgprPair(indexed(first).unwrap_or(0))),
                Origin::Vgpr(_) | Origin::Constant(_) => {
                    return stop(
                        FaultKind::IllegalInstruction("only a register can be indexed".into()),
                        None,
                    );
                }
            };
            let value = state.uniform(source);
            if words == 2 { state.set_pair(target, value) } else { state.set_sgpr(target, value as u32) }
        }
        System::VectorNop | System::SwapHalves | System::ReleaseVgprs => {}
    }
    Ok(())
}
