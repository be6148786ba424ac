//! Spatial transformers: an affine grid, and bilinear samples of an image at its points.
//!
//! A grid has an x and a y for each place of each output image. The image's corner pixels are at -1 and 1, and
//! beyond them it is zero.

use super::{Blend, sizes};
use crate::{Memory, Outcome, Tensor};

/// The points of an output, as x, y and one.
fn points(width: usize, height: usize) -> Vec<[f64; 3]> {
    let spread = |index: usize, count: usize| {
        if count > 1 { 2.0 * index as f64 / (count - 1) as f64 - 1.0 } else { -1.0 }
    };
    (0..width * height).map(|at| [spread(at % width, width), spread(at / width, height), 1.0]).collect()
}

/// `theta` has two rows of three for each image.
pub fn grid(memory: Memory, [width, height]: [usize; 2], theta: &Tensor, grid: &Tensor) -> Outcome {
    let (points, mut result) = (points(width, height), Vec::new());
    for map in memory.reals(theta)?.chunks(6) {
        for point in &points {
            result.extend(map.chunks(3).map(|row| row.iter().zip(point).map(|(a, b)| a * b).sum::<f64>()));
        }
    }
    memory.store_reals(grid, &result)
}

pub fn grid_gradient(memory: Memory, [width, height]: [usize; 2], grid: &Tensor, theta: &Tensor) -> Outcome {
    let (points, mut result) = (points(width, height), Vec::new());
    for image in memory.reals(grid)?.chunks(2 * points.len()) {
        let sum = |k: usize| {
            image.chunks(2).zip(&points).map(|(pair, point)| pair[k / 3] * point[k % 3]).sum::<f64>()
        };
        result.extend((0..6).map(sum));
    }
    memory.store_reals(theta, &result)
}

/// One pixel's part in one sample.
struct Term {
    from: usize,
    to: usize,
    /// The place of the sample's x in the grid.
    point: usize,
    weight: f64,
    /// The weight's derivatives by the grid's x and y.
    slopes: [f64; 2],
}

fn for_each_term(x: &Tensor, y: &Tensor, grid: &[f64], mut visit: impl FnMut(Term)) {
    let (input, places) = (sizes(x), y.axes[0].size * y.axes[1].size);
    for to in 0..y.count() {
        let (plane, point) = (to / places, 2 * (to / places / input[2] * places + to % places));
        // Along one axis, the pixels on either side, each with its weight and that weight's derivative.
        let neighbours = |axis: usize| {
            let scale = (input[axis] - 1) as f64 / 2.0;
            let at = (grid[point + axis] + 1.0) * scale;
            let (low, part) = (at.floor(), at - at.floor());
            let both = [(low, 1.0 - part, -scale), (low + 1.0, part, scale)];
            let length = input[axis] as f64;
            both.into_iter().filter(move |(index, ..)| (0.0..length).contains(index))
        };
        for (row, down, by_y) in neighbours(1) {
            for (column, across, by_x) in neighbours(0) {
                let from = (plane * input[1] + row as usize) * input[0] + column as usize;
                visit(Term { from, to, point, weight: across * down, slopes: [by_x * down, across * by_y] });
            }
        }
    }
}

pub fn sample(memory: Memory, x: &Tensor, grid: &Tensor, y: &Tensor, blend: Blend) -> Outcome {
    let (image, mut result) = (memory.reals(x)?, vec![0.0; y.count()]);
    for_each_term(x, y, &memory.reals(grid)?, |term| result[term.to] += term.weight * image[term.from]);
    blend.store(memory, y, result)
}

pub fn sample_gradients(
    memory: Memory,
    [x, grid, dy]: [&Tensor; 3],
    results: [(&Tensor, Blend); 2],
) -> Outcome {
    let (image, gradient) = (memory.reals(x)?, memory.reals(dy)?);
    let (mut of_image, mut of_grid) = (vec![0.0; x.count()], vec![0.0; grid.count()]);
    for_each_term(x, dy, &memory.reals(grid)?, |term| {
        of_image[term.from] += term.weight * gradient[term.to];
        (0..2).for_each(|axis| {
            of_grid[term.point + axis] += term.slopes[axis] * image[term.from] * gradient[term.to]
        });
    });
    results
        .into_iter()
        .zip([of_image, of_grid])
        .try_for_each(|((to, blend), numbers)| blend.store(memory, to, numbers))
}
