//! The enumerations that several libraries share.

use redden_abi::{Result, unsupported};
use redden_embedded::Type;
use redden_embedded::dense::{Side, Structure, Transpose, Triangle};

use crate::enumerations;

/// An enumeration whose numbers also arrive in memory.
pub trait Numbered: Sized {
    fn of(number: i64) -> Result<Self>;
}

/// `cudaDataType`
const DATA_TYPES: [(i64, Type); 15] = [
    (0, Type::F32),
    (1, Type::F64),
    (2, Type::F16),
    (3, Type::I8),
    (4, Type::C32),
    (5, Type::C64),
    (6, Type::C16),
    (8, Type::U8),
    (10, Type::I32),
    (14, Type::Bf16),
    (15, Type::CBf16),
    (22, Type::U16),
    (24, Type::I64),
    (28, Type::E4M3),
    (29, Type::E5M2),
];
const LAST_DATA_TYPE: i64 = 33;

fn data_type(number: i64) -> Result<Type> {
    match DATA_TYPES.iter().find(|(known, _)| *known == number) {
        Some(&(_, ty)) => Ok(ty),
        None => unsupported(format_args!("numbers of the cudaDataType {number}")),
    }
}

/// Its `cudaDataType`, which is also its `hipDataType`.
pub fn data_type_number(ty: Type) -> u64 {
    DATA_TYPES.iter().find(|(_, known)| *known == ty).map_or(u64::MAX, |&(number, _)| number as u64)
}

/// Its `cublasOperation_t` or `cusparseOperation_t`.
pub fn operation_number(transpose: Transpose) -> u64 {
    match transpose {
        Transpose::No => 0,
        Transpose::Plain => 1,
        Transpose::Conjugate => 2,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagonal {
    Stored,
    Unit,
}

impl Diagonal {
    pub fn with(self, half: Triangle) -> Structure {
        if self == Self::Unit { Structure::UnitTriangular(half) } else { Structure::Triangular(half) }
    }
}

/// The real format in which products are summed: a `cublasComputeType_t`, less its hints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compute(pub Type);

impl Compute {
    pub fn number(self) -> u64 {
        match self.0 {
            Type::F16 => 64,
            Type::F64 => 70,
            Type::I32 => 72,
            _ => 68,
        }
    }
}

/// Which part of a version `libraryPropertyType` asks for.
#[derive(Clone, Copy)]
pub struct Property(pub usize);

enumerations! {
    Type { number @ 0..=LAST_DATA_TYPE => data_type(number)? }
    Transpose { 0 => Self::No, 1 => Self::Plain, 2 => Self::Conjugate }
    Triangle { 0 => Self::Lower, 1 => Self::Upper }
    Side { 0 => Self::Left, 1 => Self::Right }
    Diagonal { 0 => Self::Stored, 1 => Self::Unit }
    Property { part @ 0..=2 => Self(part as usize) }
    Compute {
        64 | 65 => Self(Type::F16),
        68 | 69 | 74 | 75 | 77 | 78 => Self(Type::F32),
        70 | 71 | 79 => Self(Type::F64),
        72 | 73 => Self(Type::I32),
    }
}

/// `cublasPointerMode_t` or `cusparsePointerMode_t`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerMode {
    Host,
    Device,
}

enumerations! { PointerMode { 0 => Self::Host, 1 => Self::Device } }
