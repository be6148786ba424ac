//! cuRAND's host interface, for XORWOW and Philox.
//!
//! ROCm's generators give other numbers, so these are made on the CPU under either provider.

mod distribution;
mod generator;
mod philox;
mod xorwow;

use redden_library::enums::Property;
use redden_library::prelude::*;

use self::distribution::Distribution;
use self::generator::{Algorithm, Generator};

const TYPE_ERROR: Status = own(103);
const OUT_OF_RANGE: Status = own(104);
const LENGTH_NOT_MULTIPLE: Status = own(105);
const STATUSES: Statuses = Statuses {
    not_initialized: 101,
    out_of_memory: 102,
    not_supported: 103,
    invalid_value: 104,
    execution_failed: 201,
};

pub static LIBRARY: Library = Library::new("cuRAND", table!("rand"), STATUSES, &[&ROWS]);

/// That of the headers from which the table was made.
const VERSION: [i32; 3] = [10, 4, 0];
const ORDERING_SEEDED: i64 = 102;

/// What a program's handle stands for.
struct Source {
    algorithm: Algorithm,
    is_on_host: bool,
    session: Session,
    /// Work that is queued changes it in the stream's order.
    generator: Arc<Mutex<Generator>>,
}

impl Object for Source {
    fn when_missing() -> Status {
        Status::NOT_INITIALIZED
    }
}

impl Source {
    fn change(&self, call: &Call, change: impl Fn(&mut Generator) + Send + Sync + 'static) -> Result<()> {
        let generator = Arc::clone(&self.generator);
        if self.is_on_host {
            change(&mut lock(&generator));
            return Ok(());
        }
        call.submit_to_cpu(self.session.stream(), move |_| {
            change(&mut lock(&generator));
            Ok(())
        })
    }

    fn generate(
        &self,
        call: &Call,
        output: Untyped,
        Count(count): Count,
        distribution: Distribution,
    ) -> Result<()> {
        LENGTH_NOT_MULTIPLE
            .unless(count % 2 == 0 || !distribution.is_paired() || self.algorithm == Algorithm::Philox)?;
        let (generator, address) = (Arc::clone(&self.generator), output.input::<u8>().address());
        let bytes = count.checked_mul(distribution.bytes()).ok_or(Status::INVALID_VALUE)?;
        if self.is_on_host {
            return output.output().set_all(&lock(&generator).generate(count, distribution));
        }
        call.submit_to_cpu(self.session.stream(), move |memory| {
            if count == 0 {
                return Ok(());
            }
            // A count that is too large must fault before it takes the host's memory.
            memory.0.read(address.wrapping_add(bytes as u64 - 1), 1)?;
            memory.0.write(address, &lock(&generator).generate(count, distribution))
        })
    }
}

fn create_source(call: &Call, handle: Out<Handle>, kind: i64, is_on_host: bool) -> Result<()> {
    let algorithm = match kind {
        100 | 101 => Algorithm::Xorwow,
        161 => Algorithm::Philox,
        121 | 141 | 142 | 200..=204 => return unsupported(call.library.table().spell("curandRngType", kind)),
        _ => return Err(TYPE_ERROR.into()),
    };
    create(
        handle,
        Source {
            algorithm,
            is_on_host,
            session: Session::default(),
            generator: Arc::new(Generator::new(algorithm).into()),
        },
    )
}

rows! { ROWS: Host, |call|
    /// XORWOW and Philox give NVIDIA's numbers. Other generators are refused.
    ["curandCreateGenerator"] (handle: Out<Handle>, kind: i64) { create_source(call, handle, kind, false) }
    ["curandCreateGeneratorHost"] (handle: Out<Handle>, kind: i64) { create_source(call, handle, kind, true) }
    ["curandDestroyGenerator"] (handle: Handle) { destroy::<Source>(handle) }
    ["curandGetVersion"] (number: Out<i32>) { number.set(1000 * VERSION[0] + 100 * VERSION[1] + VERSION[2]) }
    ["curandGetProperty"] (Property(part): Property, number: Out<i32>) { number.set(VERSION[part]) }
    ["curandSetStream"] (it: Arc<Source>, stream: Handle) {
        it.session.set_stream(stream);
        Ok(())
    }
    ["curandGenerateSeeds"] (_: Arc<Source>) { Ok(()) }
    ["curandSetPseudoRandomGeneratorSeed"] (it: Arc<Source>, seed: i64) { it.change(call, move |it| it.set_seed(seed as u64)) }
    ["curandSetGeneratorOffset"] (it: Arc<Source>, offset: i64) { it.change(call, move |it| it.set_offset(offset as u64)) }
    /// The dynamic ordering, which NVIDIA varies from one GPU to the next, is the default one. XORWOW's seeded one is refused.
    ["curandSetGeneratorOrdering"] (it: Arc<Source>, ordering: i64) {
        OUT_OF_RANGE.unless((100..=104).contains(&ordering))?;
        if ordering == ORDERING_SEEDED && it.algorithm == Algorithm::Xorwow {
            return unsupported("CURAND_ORDERING_PSEUDO_SEEDED");
        }
        it.change(call, move |it| it.set_ordering(ordering))
    }
    /// These are for the quasi-random generators.
    ["curandSetQuasiRandomGeneratorDimensions", "curandGenerateLongLong"] (_: Arc<Source>) { Err(TYPE_ERROR.into()) }

    ["curandGenerate"] (it: Arc<Source>, output: Untyped, count: Count) { it.generate(call, output, count, Distribution::Bits) }
    ["curandGenerateUniform"] (it: Arc<Source>, output: Untyped, count: Count) {
        it.generate(call, output, count, Distribution::Uniform(Type::F32))
    }
    ["curandGenerateUniformDouble"] (it: Arc<Source>, output: Untyped, count: Count) {
        it.generate(call, output, count, Distribution::Uniform(Type::F64))
    }
    ["curandGenerateNormal"] (it: Arc<Source>, output: Untyped, count: Count, mean: f64, deviation: f64) {
        it.generate(call, output, count, Distribution::Normal { ty: Type::F32, mean, deviation, is_exponentiated: false })
    }
    ["curandGenerateNormalDouble"] (it: Arc<Source>, output: Untyped, count: Count, mean: f64, deviation: f64) {
        it.generate(call, output, count, Distribution::Normal { ty: Type::F64, mean, deviation, is_exponentiated: false })
    }
    ["curandGenerateLogNormal"] (it: Arc<Source>, output: Untyped, count: Count, mean: f64, deviation: f64) {
        it.generate(call, output, count, Distribution::Normal { ty: Type::F32, mean, deviation, is_exponentiated: true })
    }
    ["curandGenerateLogNormalDouble"] (it: Arc<Source>, output: Untyped, count: Count, mean: f64, deviation: f64) {
        it.generate(call, output, count, Distribution::Normal { ty: Type::F64, mean, deviation, is_exponentiated: true })
    }
}
