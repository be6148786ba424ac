//! A window that slides over an image of any number of axes.

/// How it moves along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub stride: usize,
    pub dilation: usize,
    pub padding_before: usize,
    pub padding_after: usize,
}

/// Its axes are in the tensors' order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    pub sizes: Vec<usize>,
    pub steps: Vec<Step>,
}

impl Window {
    /// The places that it takes along each axis of an image, if it fits.
    pub fn output(&self, input: &[usize]) -> Option<Vec<usize>> {
        let along = |((&size, step), &length): ((&usize, &Step), &usize)| {
            let reach = size.checked_sub(1)?.checked_mul(step.dilation)?;
            let room =
                (length + step.padding_before + step.padding_after).checked_sub(reach.checked_add(1)?)?;
            Some(room / step.stride + 1)
        };
        self.sizes.iter().zip(&self.steps).zip(input).map(along).collect()
    }

    /// For each of its elements, and each place of the output, the place in the input. There is none in the padding.
    pub(super) fn sources(&self, input: &[usize], output: &[usize]) -> Vec<Vec<Option<usize>>> {
        let (mut taps, mut stride) = (vec![vec![Some(0)]], 1);
        for (axis, step) in self.steps.iter().enumerate() {
            let extend = |tap: usize, inner: &Vec<Option<usize>>| {
                let index = |place: usize| {
                    let index = (place * step.stride + tap * step.dilation).checked_sub(step.padding_before);
                    index.filter(|&index| index < input[axis])
                };
                let row = |place| inner.iter().map(move |&inner| Some(inner? + index(place)? * stride));
                Vec::from_iter((0..output[axis]).flat_map(row))
            };
            let elements = (0..self.sizes[axis]).flat_map(|tap| taps.iter().map(move |inner| (tap, inner)));
            taps = elements.map(|(tap, inner)| extend(tap, inner)).collect();
            stride *= input[axis];
        }
        taps
    }
}
