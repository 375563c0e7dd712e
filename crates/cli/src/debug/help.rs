//! `help`.

pub const TEXT: &str = "\
Running
  run (r)                    start the program, or start it again
  start                      the same, and stop at the first kernel
  continue (c)               go on; Ctrl-C interrupts
  step (s), next (n) [N]     run the warp to its next line, into calls or over them
  stepi (si) [N]             to its next PTX or SPIR-V instruction
  finish                     out of the function
  advance WHERE              to a place, or until a thread next moves
  kill, quit (q)

Stopping; findings and faults stop it too
  break (b), tbreak WHERE    always, or once
  catch launch               at the start of every kernel
  watch, rwatch, awatch EXPR after a write, a read or either; `*p@N` is N elements
  info breakpoints; delete, disable, enable [N...]; ignore N COUNT; condition N [EXPR]

  WHERE is [KERNEL | FUNCTION | [FILE:]LINE | *PTX_LINE] [block X,Y,Z] [thread X,Y,Z] [if EXPR]
  In a draw, [pixel X,Y], [vertex N] [instance N] or [patch N] take the place of block and thread

Looking
  print (p)[/F] EXPR         for the lane in focus; F is one of d u x t f c
  lanes[/F] EXPR             for every active lane
  display[/F] EXPR           at every stop, until `undisplay`
  x/NFU ADDRESS              N values in memory; U is b, h, w or g for 1, 2, 4 or 8 bytes
  info locals, info args     the source's variables, in a -G build
  info registers [NAME...]   across the lanes; also `info all-registers`
  info warps                 where the block's warps and their lanes are
  backtrace (bt); frame (f) [N], up, down
  lane N; thread X,Y,Z       change the focus within the warp
  list (l) [LINE]; disassemble

  EXPR is C, with threadIdx, blockIdx, blockDim, gridDim, $lane, $warp, $active, and registers like %r1";
