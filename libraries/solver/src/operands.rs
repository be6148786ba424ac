//! What all routines share: their matrices, and the `info` that they leave in device memory.

use redden_library::prelude::*;

pub fn matrix(ty: Type, address: Address, [rows, columns]: [usize; 2], leading: i64) -> Result<Tensor> {
    invalid_unless(matches!(ty.real(), Type::F32 | Type::F64) && leading >= rows.max(1) as i64)?;
    Ok(Tensor::matrix(address, ty, rows, columns, leading))
}

/// Turns a routine for one member of a batch into the work for all, which stores each one's `info`.
pub fn batch(
    count: usize,
    infos: Address,
    member: impl Fn(Memory, usize) -> Outcome<usize> + Send + Sync + 'static,
) -> impl Fn(Memory) -> Outcome + Send + Sync + 'static {
    move |memory| {
        let found = (0..count).map(|index| Ok(member(memory, index)? as i64)).collect::<Outcome<Vec<_>>>()?;
        if infos == 0 {
            Ok(())
        } else {
            memory.store_integers(&Tensor::vector(infos, Type::I32, count), found)
        }
    }
}

pub fn submit(
    call: &Call,
    handle: &Session,
    info: Address,
    routine: impl Fn(Memory) -> Outcome<usize> + Send + Sync + 'static,
) -> Result<()> {
    call.submit(handle, batch(1, info, move |memory, _| routine(memory)))
}
