//! Surface loads, stores and reductions.

use warploom_ir::Class;
use warploom_ir::op::{AtomicOp, ImageOp, Op, Outside, SurfaceAccess};

use super::atomic::REDUCTIONS;
use super::texture::{FLAT_GEOMETRIES, place};
use super::{BITS, Instruction, LONG_INTEGERS, Translator};
use crate::source::Result;
use crate::syntax::Ty;
use crate::translate::operands::Fit;

/// `suld`, `sust` and `sured`.
pub fn access<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let loads = i.opcode() == "suld";
    if i.flag("p") {
        return formatted(t, i);
    }
    i.require("b")?;
    let reduction = if i.opcode() == "sured" { Some(i.choose(&REDUCTIONS[..5])?) } else { None };
    let (lanes, ty) = match reduction {
        Some(AtomicOp::Add) => (1, i.ty(&[&[Ty::U32, Ty::S32, Ty::U64]])?),
        Some(AtomicOp::Min | AtomicOp::Max) => (1, i.ty(&[LONG_INTEGERS])?),
        Some(_) => (1, i.ty(&[&[Ty::B32]])?),
        None => {
            i.any_flag(if loads { &["ca", "cg", "cs", "cv"] } else { &["wb", "cg", "cs", "wt"] });
            (i.lanes(), i.ty(&[&[Ty::B8], BITS])?)
        }
    };
    if lanes > 4 || lanes * ty.bits() as usize > 128 {
        return i.invalid("moves more than an access can");
    }
    let geometry = i.choose(FLAT_GEOMETRIES)?;
    let outside = i.choose(&[("trap", Outside::Trap), ("clamp", Outside::Clamp), ("zero", Outside::Zero)])?;
    let (access, [first, second]) = (SurfaceAccess { geometry, ty: ty.ir(), outside }, i.operands()?);
    if loads {
        let args = place(t, second, geometry, Ty::S32)?;
        let values = t.builder.emit(Op::Image(ImageOp::SurfaceLoad(access)), &args, &[ty.class(); 4][..lanes]);
        return t.write_vector(first, ty, Fit::OrWider, &values);
    }
    let mut args = place(t, first, geometry, Ty::S32)?;
    args.extend(t.read_vector(second, ty, lanes, Fit::OrWider)?);
    t.effect(
        Op::Image(reduction.map_or(ImageOp::SurfaceStore(access), |op| ImageOp::SurfaceReduce(op, access))),
        &args,
    );
    Ok(())
}

/// The forms with `.p`, which convert the four channels of a texel and ignore one that is outside.
fn formatted<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    if i.opcode() == "sured" || i.lanes() != 4 || !i.flag("zero") {
        return i.unsupported();
    }
    let (ty, geometry, [first, second]) = (i.ty(&[&[Ty::B32]])?, i.choose(FLAT_GEOMETRIES)?, i.operands()?);
    if i.opcode() == "suld" {
        let args = place(t, second, geometry, Ty::S32)?;
        let channels = t.builder.emit(Op::Image(ImageOp::TexelLoad(geometry)), &args, &[Class::Word; 4]);
        return t.write_vector(first, ty, Fit::Exact, &channels);
    }
    let mut args = place(t, first, geometry, Ty::S32)?;
    args.extend(t.read_vector(second, ty, 4, Fit::Exact)?);
    t.effect(Op::Image(ImageOp::TexelStore(geometry)), &args);
    Ok(())
}
