//! The macros that declare a type together with its [`Shape`](crate::Shape).

/// `cudaDeviceProp @ 12` is the type of that name in CUDA 12.
macro_rules! c_names {
    ($($name:ident $(@ $release:literal)?)*) => {
        &[$($crate::CName { name: stringify!($name), release: [$(Some($release),)? None][0] }),*]
    };
}

/// Declares enumerations and sets of flags. C may pass any number, so each is a number with named constants.
///
/// `Name(u32): C TYPES, prefixes PREFIXES { CONSTANT = value, IRREGULAR C NAMES; }`
macro_rules! enumerations {
    ($(
        $(#[$meta:meta])*
        $name:ident($number:ty) $(: $($c_type:ident)+)? $(, prefixes $($prefix:ident)+)? {
            $($(#[$note:meta])* $constant:ident = $value:literal $(, $($c_name:ident)+)?;)*
        }
    )*) => {
        $(
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
            #[repr(transparent)]
            pub struct $name(pub $number);

            impl $name {
                $($(#[$note])* pub const $constant: Self = Self($value);)*

                /// Whether it is one of the constants.
                pub fn is_named(self) -> bool {
                    let named: &[$number] = &[$($value),*];
                    named.contains(&self.0)
                }
            }

            impl $crate::CType for $name {
                const SHAPE: $crate::Shape = $crate::Shape::Enumeration(&$crate::Enumeration {
                    name: stringify!($name),
                    bytes: size_of::<$number>(),
                    c_types: c_names!($($($c_type)+)?),
                    prefixes: &[$($(stringify!($prefix)),+)?],
                    constants: &[$($crate::Constant {
                        name: stringify!($constant),
                        value: $value,
                        c_names: &[$($(stringify!($c_name)),+)?],
                    }),*],
                });
            }
        )*

        pub(crate) const ENUMERATIONS: &[$crate::Shape] = &[$(<$name as $crate::CType>::SHAPE),*];
    };
}

/// Gives enumerations the operations of a set of flags.
macro_rules! flags {
    ($($name:ident),*) => {$(
        impl $name {
            pub const NONE: Self = Self(0);

            pub fn has(self, flag: Self) -> bool {
                self.0 & flag.0 != 0
            }

            /// Whether it has no flags but some of these.
            pub fn is_within(self, allowed: Self) -> bool {
                self.without(allowed) == Self::NONE
            }

            #[must_use]
            pub fn without(self, flags: Self) -> Self {
                Self(self.0 & !flags.0)
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    )*};
}

/// Declares structures. `..` at the end says that C's may go on.
///
/// `Name: C TYPES { field: Type = C NAME | OTHER C NAME, }`
macro_rules! structures {
    ($(
        $(#[$meta:meta])*
        $name:ident $(: $($c_type:ident $(@ $release:literal)?)+)? {
            $($(#[$note:meta])* $field:ident: $type:ty $(= $($c_name:literal)|+)?,)*
            $(.. $($never:literal)?)?
        }
    )*) => {
        $(
            $(#[$meta])*
            #[derive(Clone, Copy)]
            #[repr(C)]
            pub struct $name {
                $($(#[$note])* pub $field: $type,)*
            }

            impl $crate::CType for $name {
                const SHAPE: $crate::Shape = $crate::Shape::Structure(&$crate::Structure {
                    name: stringify!($name),
                    bytes: size_of::<Self>(),
                    c_types: c_names!($($($c_type $(@ $release)?)+)?),
                    fields: &[$($crate::Field {
                        name: stringify!($field),
                        c_names: &[$($($c_name),+)?],
                        offset: std::mem::offset_of!(Self, $field),
                        shape: <$type as $crate::CType>::SHAPE,
                    }),*],
                    is_partial: [$($($never)? true,)? false][0],
                });
            }
        )*

        pub(crate) const STRUCTURES: &[$crate::Shape] = &[$(<$name as $crate::CType>::SHAPE),*];
    };
}
