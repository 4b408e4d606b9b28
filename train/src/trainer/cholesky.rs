//! Cholesky's method, by halves so that nearly all of the work is matrix products.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

/// The columns that a thread takes at a time.
const BAND: usize = 128;

/// The upper triangle U of a positive definite matrix UᵀU.
pub struct Cholesky(Array2<f32>);

impl Cholesky {
    /// Reads only the upper triangle of `matrix`.
    pub fn new(mut matrix: Array2<f32>) -> Self {
        factorise(matrix.view_mut());
        Self(matrix)
    }

    /// Multiplies `columns` by the matrix's inverse.
    pub fn solve(&self, columns: ArrayViewMut2<f32>) {
        for_each_band(columns, |_, mut band| {
            substitute(self.0.t(), band.view_mut());
            substitute(self.0.slice(s![..;-1, ..;-1]), band.slice_mut(s![..;-1, ..]));
        });
    }
}

fn factorise(mut matrix: ArrayViewMut2<f32>) {
    let half = matrix.nrows() / 2;
    if half == 0 {
        return matrix.mapv_inplace(f32::sqrt);
    }
    let (mut first, mut side, last) =
        matrix.multi_slice_mut((s![..half, ..half], s![..half, half..], s![half.., half..]));
    factorise(first.view_mut());
    for_each_band(side.view_mut(), |_, band| substitute(first.t(), band));
    for_each_band(last, |start, mut band| {
        let end = start + band.ncols();
        let (left, right) = (side.slice(s![.., ..end]), side.slice(s![.., start..end]));
        general_mat_mul(-1.0, &left.t(), &right, 1.0, &mut band.slice_mut(s![..end, ..]));
    });
    factorise(matrix.slice_mut(s![half.., half..]));
}

/// Multiplies `columns` by the inverse of a `lower` triangle.
fn substitute(lower: ArrayView2<f32>, mut columns: ArrayViewMut2<f32>) {
    let half = lower.nrows() / 2;
    if half == 0 {
        return columns /= &lower;
    }
    let (mut top, mut bottom) = columns.split_at(Axis(0), half);
    substitute(lower.slice(s![..half, ..half]), top.view_mut());
    general_mat_mul(-1.0, &lower.slice(s![half.., ..half]), &top, 1.0, &mut bottom);
    substitute(lower.slice(s![half.., half..]), bottom);
}

/// Calls `work` with each band's first column and the band.
fn for_each_band(mut matrix: ArrayViewMut2<f32>, work: impl Fn(usize, ArrayViewMut2<f32>) + Sync) {
    let bands: Vec<_> = matrix.axis_chunks_iter_mut(Axis(1), BAND).collect();
    bands.into_par_iter().enumerate().for_each(|(number, band)| work(number * BAND, band));
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn solving_undoes_a_product_whatever_lies_below_the_diagonal() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for (size, columns) in [(1, 1), (2, 3), (7, 2), (2 * BAND + 45, BAND + 3)] {
            let mut matrix = |shape| Array2::from_shape_fn(shape, |_| random.random::<f32>() - 0.5);
            let (root, answer) = (matrix((2 * size, size)), matrix((size, columns)));
            let mut square = root.t().dot(&root);
            let mut product = square.dot(&answer);
            (1..size).for_each(|row| square.slice_mut(s![row, ..row]).fill(f32::NAN));
            Cholesky::new(square).solve(product.view_mut());
            assert!((product - answer).iter().all(|error| error.abs() < 1e-4), "size {size}");
        }
    }
}
