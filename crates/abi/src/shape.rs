//! What a Rust type claims about the C type that it stands for.

use std::ffi::c_void;

pub trait CType {
    const SHAPE: Shape;
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Void,
    /// Of so many bytes. One of eight may also be a pointer that is never followed.
    Integer(usize),
    Float(usize),
    Pointer {
        to: &'static Shape,
        is_written: bool,
    },
    Array(&'static Shape, usize),
    /// A pointer to one.
    Function(&'static Signature),
    Enumeration(&'static Enumeration),
    Structure(&'static Structure),
}

#[derive(Debug)]
pub struct Signature {
    pub parameters: &'static [Shape],
    pub result: Shape,
}

#[derive(Debug)]
pub struct CName {
    pub name: &'static str,
    /// The major release of CUDA or HIP in which the name means this, if it means something else in others.
    pub release: Option<u32>,
}

/// An enumeration, or a set of flags.
#[derive(Debug)]
pub struct Enumeration {
    pub name: &'static str,
    pub bytes: usize,
    pub c_types: &'static [CName],
    /// A constant's name in C is one of these and then its own, whatever the case and the underscores.
    pub prefixes: &'static [&'static str],
    pub constants: &'static [Constant],
}

#[derive(Debug)]
pub struct Constant {
    pub name: &'static str,
    pub value: u64,
    /// Those that follow no rule.
    pub c_names: &'static [&'static str],
}

#[derive(Debug)]
pub struct Structure {
    pub name: &'static str,
    pub bytes: usize,
    /// Without any, it is a run of members of the structure around it, whose names start with that of its field.
    pub c_types: &'static [CName],
    pub fields: &'static [Field],
    /// C's structure may go on after these fields.
    pub is_partial: bool,
}

#[derive(Debug)]
pub struct Field {
    /// As in C, whatever the case and the underscores. One that starts with an underscore is reserved space.
    pub name: &'static str,
    /// In place of that name. `-` among them says that some of the C types lack the field.
    pub c_names: &'static [&'static str],
    pub offset: usize,
    pub shape: Shape,
}

macro_rules! numbers {
    ($kind:ident: $($type:ty)*) => {$(
        impl CType for $type {
            const SHAPE: Shape = Shape::$kind(size_of::<Self>());
        }
    )*};
}

numbers!(Integer: bool i8 u8 u16 i32 u32 u64 usize);
numbers!(Float: f32);

impl CType for () {
    const SHAPE: Shape = Shape::Void;
}

impl CType for c_void {
    const SHAPE: Shape = Shape::Void;
}

impl<T: CType> CType for *const T {
    const SHAPE: Shape = Shape::Pointer { to: &T::SHAPE, is_written: false };
}

impl<T: CType> CType for *mut T {
    const SHAPE: Shape = Shape::Pointer { to: &T::SHAPE, is_written: true };
}

impl<T: CType, const N: usize> CType for [T; N] {
    const SHAPE: Shape = Shape::Array(&T::SHAPE, N);
}

macro_rules! callbacks {
    ($(($($parameter:ident),*))*) => {$(
        impl<R: CType, $($parameter: CType),*> CType for Option<extern "C" fn($($parameter),*) -> R> {
            const SHAPE: Shape = Shape::Function(&Signature { parameters: &[$($parameter::SHAPE),*], result: R::SHAPE });
        }
    )*};
}

callbacks!((A)(A, B, C));
