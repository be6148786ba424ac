//! The numbers of cuDNN's enumerations that the engine looks at.

/// `cudnnBackendDescriptorType_t`
pub mod kind {
    pub const ENGINE: i64 = 2;
    pub const CONFIGURATION: i64 = 3;
    pub const HEURISTICS: i64 = 4;
    pub const PLAN: i64 = 5;
    pub const FORWARD: i64 = 10;
    pub const BACKWARD_FILTER: i64 = 11;
    pub const BACKWARD_DATA: i64 = 12;
    pub const POINTWISE: i64 = 13;
    pub const GRAPH: i64 = 15;
    pub const TENSOR: i64 = 17;
}

/// `cudnnBackendAttributeName_t`
pub mod attribute {
    pub const POINTWISE_MODE: i64 = 0;
    pub const POINTWISE_NANS: i64 = 2;
    pub const RELU_FLOOR: i64 = 3;
    pub const RELU_CEILING: i64 = 4;
    pub const RELU_SLOPE: i64 = 5;
    pub const CONVOLUTION_MODE: i64 = 101;
    pub const DILATIONS: i64 = 102;
    pub const FILTER_STRIDES: i64 = 103;
    pub const PADDING_AFTER: i64 = 104;
    pub const PADDING_BEFORE: i64 = 105;
    pub const HEURISTICS_GRAPH: i64 = 201;
    pub const HEURISTICS_RESULTS: i64 = 202;
    pub const CONFIGURATION_ENGINE: i64 = 300;
    pub const CONFIGURATION_WORKSPACE: i64 = 303;
    pub const CONFIGURATION_SHARED_MEMORY: i64 = 304;
    pub const PLAN_CONFIGURATION: i64 = 401;
    pub const PLAN_WORKSPACE: i64 = 402;
    /// For each pass: alpha, beta, the geometry, the filter, the input and the output.
    pub const OF_FORWARD: [i64; 6] = [700, 701, 702, 703, 704, 705];
    pub const OF_BACKWARD_DATA: [i64; 6] = [706, 707, 708, 709, 710, 711];
    pub const OF_BACKWARD_FILTER: [i64; 6] = [712, 713, 714, 715, 716, 717];
    pub const POINTWISE_SETTINGS: i64 = 750;
    pub const POINTWISE_X: i64 = 751;
    pub const POINTWISE_B: i64 = 752;
    pub const POINTWISE_Y: i64 = 753;
    pub const POINTWISE_ALPHA_X: i64 = 754;
    pub const POINTWISE_ALPHA_B: i64 = 755;
    pub const GRAPH_OPERATIONS: i64 = 801;
    pub const GRAPH_ENGINES: i64 = 802;
    pub const DATA_TYPE: i64 = 901;
    pub const SIZES: i64 = 902;
    pub const STRIDES: i64 = 903;
    pub const VECTOR_COUNT: i64 = 904;
    pub const ID: i64 = 906;
    pub const IS_VIRTUAL: i64 = 907;
    /// A tensor that has any of these is not simply an array in device memory.
    pub const UNUSUAL: [i64; 4] = [908, 909, 910, 913];
    pub const PACK_IDS: i64 = 1000;
    pub const PACK_POINTERS: i64 = 1001;
    pub const ENGINE_GRAPH: i64 = 1300;
    pub const ENGINE_INDEX: i64 = 1301;
}

/// `cudnnBackendAttributeType_t`
pub mod value_type {
    const HANDLE: i64 = 0;
    const BOOLEAN: i64 = 2;
    pub const INT64: i64 = 3;
    pub const FLOAT: i64 = 4;
    pub const DOUBLE: i64 = 5;
    const POINTER: i64 = 6;
    pub const DESCRIPTOR: i64 = 15;
    pub const INT32: i64 = 23;
    const CHAR: i64 = 24;
    const FRACTION: i64 = 26;

    /// Those that are not listed are enumerations.
    pub fn bytes(ty: i64) -> usize {
        match ty {
            BOOLEAN | CHAR => 1,
            HANDLE | INT64 | DOUBLE | POINTER | DESCRIPTOR => 8,
            FRACTION => 16,
            _ => 4,
        }
    }
}

/// `cudnnPointwiseMode_t`
pub mod pointwise {
    pub const ADD: i64 = 0;
    pub const MULTIPLY: i64 = 1;
    pub const IDENTITY: i64 = 21;
    pub const RELU: i64 = 100;
    pub const TANH: i64 = 101;
    pub const SIGMOID: i64 = 102;
}
