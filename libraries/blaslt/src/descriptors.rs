//! The attributes of each kind of descriptor, under NVIDIA's numbers.

use crate::attributes::{Attribute, Schema};

/// `Name "enumeration" tag { CONSTANT = number, bytes, first value; }`
macro_rules! schemas {
    ($($name:ident $enumeration:literal $tag:literal { $($constant:ident = $number:literal, $bytes:literal, $first:literal;)* })*) => {$(
        pub struct $name;

        impl $name {
            $(pub const $constant: i64 = $number;)*
        }

        impl Schema for $name {
            const TAG: u32 = u32::from_le_bytes(*$tag);
            const ENUMERATION: &str = $enumeration;
            const ATTRIBUTES: &[Attribute] = &[$((Self::$constant, $bytes, $first)),*];
        }
    )*};
}

schemas! {
    Layout "cublasLtMatrixLayoutAttribute_t" b"Lout" {
        TYPE = 0, 4, 0;
        ORDER = 1, 4, 0;
        ROWS = 2, 8, 0;
        COLUMNS = 3, 8, 0;
        LEADING = 4, 8, 0;
        BATCH_COUNT = 5, 4, 1;
        BATCH_STRIDE = 6, 8, 0;
        PLANE_OFFSET = 7, 8, 0;
        BATCH_MODE = 8, 4, 0;
    }
    Operation "cublasLtMatmulDescAttributes_t" b"Mmul" {
        COMPUTE_TYPE = 0, 4, 0;
        SCALE_TYPE = 1, 4, 0;
        POINTER_MODE = 2, 4, 0;
        TRANSPOSE_A = 3, 4, 0;
        TRANSPOSE_B = 4, 4, 0;
        TRANSPOSE_C = 5, 4, 0;
        FILL_MODE = 6, 4, 2;
        EPILOGUE = 7, 4, 1;
        BIAS = 8, 8, 0;
        BIAS_STRIDE = 10, 8, 0;
        AUXILIARY = 11, 8, 0;
        AUXILIARY_LEADING = 12, 8, 0;
        AUXILIARY_STRIDE = 13, 8, 0;
        ALPHA_STRIDE = 14, 8, 0;
        PROCESSORS = 15, 4, 0;
        A_SCALE = 17, 8, 0;
        B_SCALE = 18, 8, 0;
        C_SCALE = 19, 8, 0;
        D_SCALE = 20, 8, 0;
        GREATEST = 21, 8, 0;
        AUXILIARY_TYPE = 22, 4, -1;
        FAST_SUMS = 25, 1, 0;
        BIAS_TYPE = 26, 4, -1;
        A_SCALE_MODE = 31, 4, 0;
        B_SCALE_MODE = 32, 4, 0;
    }
    Preference "cublasLtMatmulPreferenceAttributes_t" b"Pref" {
        SEARCH_MODE = 0, 4, 0;
        WORKSPACE = 1, 8, 0;
        REDUCTIONS = 3, 4, 7;
        ALIGNMENT_A = 5, 4, 256;
        ALIGNMENT_B = 6, 4, 256;
        ALIGNMENT_C = 7, 4, 256;
        ALIGNMENT_D = 8, 4, 256;
        WAVES = 9, 4, 0;
        IMPLEMENTATIONS = 12, 8, -1;
    }
    Algorithm "cublasLtMatmulAlgoConfigAttributes_t" b"Algo" {
        ID = 0, 4, 0;
        TILE = 1, 4, 0;
        SPLITS = 2, 4, 1;
        REDUCTION = 3, 4, 0;
        SWIZZLING = 4, 4, 0;
        OPTION = 5, 4, 0;
        STAGES = 6, 4, 0;
        INNER_SHAPE = 7, 2, 0;
        CLUSTER_SHAPE = 8, 2, 0;
    }
    Transform "cublasLtMatrixTransformDescAttributes_t" b"Tran" {
        SCALE_TYPE = 0, 4, 0;
        POINTER_MODE = 1, 4, 0;
        TRANSPOSE_A = 2, 4, 0;
        TRANSPOSE_B = 3, 4, 0;
    }
}
