//! The instructions within a block, by family.

mod arithmetic;
mod atomic;
mod composite;
mod convert;
mod cooperative;
mod glsl;
mod image;
mod linear;
mod opencl;
mod sample;
mod subgroup;
mod synchronise;

pub use cooperative::{MATRIX_SHAPES, MatrixShape};
pub use subgroup::Team;

use rspirv::spirv::{Decoration, Op, OpenclStd100Op};

use super::Translator;
use crate::binary::Instruction;
use crate::error::{Result, unsupported};
use crate::module::InstructionSet;

impl Translator<'_> {
    /// `following` are the rest of its function's.
    pub(super) fn operation(&mut self, i: Instruction, following: &[Instruction]) -> Result {
        use Op::*;
        self.check_effort()?;
        self.e
            .is_precise
            .set(self.kernel.is_precise || self.outline.decoration(i.id, Decoration::NoContraction).is_some());
        match i.op {
            Variable => self.function_variable(i),
            Load | Store | CopyMemory | CopyMemorySized | ArrayLength => self.memory_operation(i),
            LifetimeStart | LifetimeStop | AssumeTrueKHR => Ok(()),
            ControlBarrier | MemoryBarrier => self.synchronise(i, following),
            AtomicLoad
            | AtomicStore
            | AtomicExchange
            | AtomicCompareExchange
            | AtomicCompareExchangeWeak
            | AtomicIIncrement
            | AtomicIDecrement
            | AtomicIAdd
            | AtomicISub
            | AtomicSMin
            | AtomicUMin
            | AtomicSMax
            | AtomicUMax
            | AtomicAnd
            | AtomicOr
            | AtomicXor
            | AtomicFAddEXT
            | AtomicFMinEXT
            | AtomicFMaxEXT
            | AtomicFlagTestAndSet
            | AtomicFlagClear => self.atomic(i),
            SampledImage
            | Image
            | ImageSampleExplicitLod
            | ImageSampleDrefExplicitLod
            | ImageSampleProjExplicitLod
            | ImageSampleProjDrefExplicitLod
            | ImageSampleImplicitLod
            | ImageSampleDrefImplicitLod
            | ImageSampleProjImplicitLod
            | ImageSampleProjDrefImplicitLod
            | ImageFetch
            | ImageGather
            | ImageDrefGather
            | ImageRead
            | ImageWrite
            | ImageTexelPointer
            | ImageQuerySize
            | ImageQuerySizeLod
            | ImageQueryOrder
            | ImageQueryFormat
            | ImageQueryLod
            | ImageQuerySamples
            | ImageQueryLevels => self.image_operation(i),
            DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse => {
                self.derivative(i)
            }
            DemoteToHelperInvocation | IsHelperInvocationEXT => self.helper_operation(i),
            CooperativeMatrixLoadKHR | CooperativeMatrixStoreKHR => self.move_matrix(i),
            CooperativeMatrixMulAddKHR => self.multiply_matrices(i),
            op if (GroupNonUniformElect as u32..=GroupNonUniformQuadSwap as u32).contains(&(op as u32)) => {
                self.subgroup_operation(i)
            }
            op if (GroupAsyncCopy as u32..=GroupSMax as u32).contains(&(op as u32)) => self.group_operation(i),
            FRem if self.outline.is_physical => self.opencl(OpenclStd100Op::fmod as u32, i),
            GroupNonUniformRotateKHR => self.subgroup_operation(i),
            ExtInst => {
                let extended = Instruction { operands: i.from(2), ..i };
                match self.instruction_set(i)? {
                    InstructionSet::Glsl => self.glsl(i.operand(1)?, extended),
                    _ if self.outline.is_physical => self.opencl(i.operand(1)?, extended),
                    _ => unsupported("OpenCL.std in a shader"),
                }
            }
            _ => self.pure_operation(i),
        }
    }

    /// One that a constant could be made by.
    pub(super) fn pure_operation(&mut self, i: Instruction) -> Result {
        use Op::*;
        match i.op {
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => self.access_chain(i),
            PtrCastToGeneric | GenericCastToPtr | GenericCastToPtrExplicit => self.cast_pointer(i),
            Undef
            | CopyObject
            | ExpectKHR
            | CopyLogical
            | CompositeConstruct
            | CompositeExtract
            | CompositeInsert
            | VectorShuffle
            | VectorExtractDynamic
            | VectorInsertDynamic
            | Select
            | PtrEqual
            | PtrNotEqual
            | PtrDiff
            | CooperativeMatrixLengthKHR => self.composite(i),
            ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert | QuantizeToF16
            | ConvertPtrToU | ConvertUToPtr | SatConvertSToU | SatConvertUToS | Bitcast => self.conversion(i),
            VectorTimesScalar | MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix
            | OuterProduct | Dot | Transpose => self.linear(i),
            SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => self.integer_dot(i),
            _ => self.arithmetic(i),
        }
    }
}
