//! What an operation graph means, and running it.

use std::collections::BTreeMap;

use redden_embedded::neural::convolution::{Convolution, Pass};
use redden_embedded::neural::pointwise::Activation;
use redden_embedded::neural::{Blend, broadcast, sizes};
use redden_library::enums::Numbered;
use redden_library::prelude::*;

use super::names::{attribute, kind, pointwise};
use super::node::Node;
use crate::descriptors::{Data, Geometry, steps, tensor};
use crate::layers::repeats_into;
use crate::{NO_ENGINE, convolution};

/// A tensor of the graph. A virtual one has no memory.
#[derive(Clone)]
struct Port {
    id: i64,
    tensor: Tensor,
    is_virtual: bool,
}

#[derive(Clone)]
enum Function {
    Convolve(Convolution),
    Add,
    Multiply,
    Activate(Activation),
}

#[derive(Clone)]
struct Operation {
    function: Function,
    /// Each with the factor by which it is first multiplied.
    inputs: Vec<(Port, f64)>,
    output: Port,
    blend: Blend,
}

/// Each operation comes after those whose results it takes.
pub struct Graph(Vec<Operation>);

fn port(node: &Node) -> Result<Port> {
    let Data(ty) = Data::of(node.integer(attribute::DATA_TYPE).ok_or(Status::INVALID_VALUE)?)?;
    let tensor = tensor(ty, &node.integers(attribute::SIZES)?, &node.integers(attribute::STRIDES)?)?;
    let is_set = |name| node.value(name).is_ok() && node.integer(name) != Some(0);
    NO_ENGINE.unless(
        !attribute::UNUSUAL.into_iter().any(is_set)
            && node.integer(attribute::VECTOR_COUNT).unwrap_or(1) == 1,
    )?;
    Ok(Port {
        id: node.integer(attribute::ID).ok_or(Status::INVALID_VALUE)?,
        tensor,
        is_virtual: is_set(attribute::IS_VIRTUAL),
    })
}

fn convolve(
    node: &Node,
    pass: Pass,
    [alpha, beta, geometry, filter, input, output]: [i64; 6],
) -> Result<Operation> {
    let (settings, [input, filter, output]) =
        (node.child(geometry)?, [input, filter, output].map(|name| port(node.child(name)?)));
    let (input, filter, output, list) = (input?, filter?, output?, |name| settings.integers(name));
    let (before, after) = (list(attribute::PADDING_BEFORE)?, list(attribute::PADDING_AFTER)?);
    let steps = steps(&before, &after, &list(attribute::FILTER_STRIDES)?, &list(attribute::DILATIONS)?)?;
    let geometry = Geometry {
        steps,
        is_flipped: settings.integer(attribute::CONVOLUTION_MODE) == Some(0),
        groups: None,
    };
    let function = Function::Convolve(convolution::checked(
        pass,
        [&input, &filter, &output].map(|it| it.tensor.clone()),
        geometry,
    )?);
    let (first, second, output) = match pass {
        Pass::Forward => (input, filter, output),
        Pass::BackwardData => (output, filter, input),
        Pass::BackwardFilter => (input, output, filter),
    };
    let blend = Blend { alpha: node.real(alpha).unwrap_or(1.0), beta: node.real(beta).unwrap_or(0.0) };
    Ok(Operation { function, inputs: vec![(first, 1.0), (second, 1.0)], output, blend })
}

fn pointwise(node: &Node) -> Result<Operation> {
    let settings = node.child(attribute::POINTWISE_SETTINGS)?;
    let is_plain_relu = [attribute::RELU_FLOOR, attribute::RELU_SLOPE]
        .iter()
        .all(|&name| settings.real(name).unwrap_or(0.0) == 0.0);
    let function = match settings.integer(attribute::POINTWISE_MODE).ok_or(Status::INVALID_VALUE)? {
        pointwise::ADD => Function::Add,
        pointwise::MULTIPLY => Function::Multiply,
        pointwise::IDENTITY => Function::Activate(Activation::Identity),
        pointwise::TANH => Function::Activate(Activation::Tanh),
        pointwise::SIGMOID => Function::Activate(Activation::Sigmoid),
        pointwise::RELU if is_plain_relu => Function::Activate(Activation::Relu {
            ceiling: settings.real(attribute::RELU_CEILING).unwrap_or(f64::INFINITY),
            propagates_nans: settings.integer(attribute::POINTWISE_NANS).unwrap_or(0) != 0,
        }),
        _ => return Err(NO_ENGINE.into()),
    };
    let sides = [
        (attribute::POINTWISE_X, attribute::POINTWISE_ALPHA_X),
        (attribute::POINTWISE_B, attribute::POINTWISE_ALPHA_B),
    ];
    let sides = sides.into_iter().take(if matches!(function, Function::Activate(_)) { 1 } else { 2 });
    let inputs = sides.map(|(name, factor)| Ok((port(node.child(name)?)?, node.real(factor).unwrap_or(1.0))));
    let (inputs, output) = (inputs.collect::<Result<Vec<_>>>()?, port(node.child(attribute::POINTWISE_Y)?)?);
    invalid_unless(inputs.iter().all(|(input, _)| repeats_into(&input.tensor, &output.tensor)))?;
    Ok(Operation { function, inputs, output, blend: Blend::REPLACE })
}

fn operation(node: &Node) -> Result<Operation> {
    match node.kind {
        kind::FORWARD => convolve(node, Pass::Forward, attribute::OF_FORWARD),
        kind::BACKWARD_DATA => convolve(node, Pass::BackwardData, attribute::OF_BACKWARD_DATA),
        kind::BACKWARD_FILTER => convolve(node, Pass::BackwardFilter, attribute::OF_BACKWARD_FILTER),
        kind::POINTWISE => pointwise(node),
        _ => Err(NO_ENGINE.into()),
    }
}

/// For a tensor or an operation that is being finalised.
pub fn check(node: &Node) -> Result<()> {
    if node.kind == kind::TENSOR { port(node).map(drop) } else { operation(node).map(drop) }
}

impl Graph {
    pub fn of(node: &Node) -> Result<Self> {
        let mut waiting = node
            .children(attribute::GRAPH_OPERATIONS)?
            .iter()
            .map(|node| operation(node))
            .collect::<Result<Vec<_>>>()?;
        let mut ordered: Vec<Operation> = Vec::new();
        while !waiting.is_empty() {
            let makes = |operation: &Operation, port: &Port| {
                operation.output.id == port.id && sizes(&operation.output.tensor) == sizes(&port.tensor)
            };
            let is_known = |port: &Port| match port.is_virtual {
                true => ordered.iter().any(|earlier| makes(earlier, port)),
                false => !waiting.iter().any(|later| makes(later, port)),
            };
            let next =
                waiting.iter().position(|operation| operation.inputs.iter().all(|(port, _)| is_known(port)));
            ordered.push(waiting.remove(next.ok_or(NO_ENGINE)?));
        }
        NO_ENGINE.unless(
            ordered.iter().all(|operation| !operation.output.is_virtual || operation.blend.beta == 0.0),
        )?;
        Ok(Self(ordered))
    }

    pub fn submit(mut self, call: &Call, handle: &Session, addresses: &BTreeMap<i64, i64>) -> Result<()> {
        let ports = self
            .0
            .iter_mut()
            .flat_map(|it| it.inputs.iter_mut().map(|(port, _)| port).chain([&mut it.output]));
        for port in ports.filter(|port| !port.is_virtual) {
            port.tensor.address =
                *addresses.get(&port.id).filter(|&&address| address != 0).ok_or(Status::INVALID_VALUE)?
                    as u64;
        }
        if let [Operation { function: Function::Convolve(lone), inputs, output, blend }] = &self.0[..] {
            let [first, second, result] =
                [&inputs[0].0, &inputs[1].0, output].map(|port| port.tensor.clone());
            let (input, filter, output) = match lone.pass {
                Pass::Forward => (first, second, result),
                Pass::BackwardData => (result, second, first),
                Pass::BackwardFilter => (first, result, second),
            };
            return convolution::submit(
                call,
                handle,
                Convolution { input, filter, output, ..lone.clone() },
                *blend,
            );
        }
        call.submit(handle, move |memory| self.run(memory))
    }

    fn run(&self, memory: Memory) -> Outcome {
        let mut virtuals = BTreeMap::<i64, Vec<f64>>::new();
        for Operation { function, inputs, output, blend } in &self.0 {
            let read = |(port, _): &(Port, f64)| {
                virtuals.get(&port.id).cloned().map_or_else(|| memory.reals(&port.tensor), Ok)
            };
            let numbers = inputs.iter().map(read).collect::<Outcome<Vec<_>>>()?;
            let spread = |side: usize| {
                let (numbers, (port, factor)) = (&numbers[side], &inputs[side]);
                broadcast(&sizes(&port.tensor), &sizes(&output.tensor))
                    .into_iter()
                    .map(move |at| numbers[at] * factor)
            };
            let result: Vec<f64> = match function {
                Function::Convolve(convolution) => convolution.compute([&numbers[0], &numbers[1]]),
                Function::Add => spread(0).zip(spread(1)).map(|(a, b)| a + b).collect(),
                Function::Multiply => spread(0).zip(spread(1)).map(|(a, b)| a * b).collect(),
                Function::Activate(activation) => spread(0).map(|x| activation.value(x)).collect(),
            };
            if output.is_virtual {
                virtuals.insert(output.id, result.into_iter().map(|number| number * blend.alpha).collect());
            } else {
                blend.store(memory, &output.tensor, result)?;
            }
        }
        Ok(())
    }
}
