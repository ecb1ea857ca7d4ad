//! Sends a shared memory's `memory.copy` and `memory.fill` through src/wasm/bulk.rs, which says why.

use anyhow::Result;
use walrus::ir::{Call, Instr, InstrLocId, VisitorMut, dfs_pre_order_mut};
use walrus::{FunctionId, Module};

struct StandIns {
    copy: FunctionId,
    fill: FunctionId,
}

impl VisitorMut for StandIns {
    fn visit_instr_mut(&mut self, instruction: &mut Instr, _: &mut InstrLocId) {
        let func = match instruction {
            Instr::MemoryCopy(_) => self.copy,
            Instr::MemoryFill(_) => self.fill,
            _ => return,
        };
        *instruction = Call { func }.into();
    }
}

pub fn call_stand_ins(module: &mut Module) -> Result<()> {
    if !module.memories.iter().any(|memory| memory.shared) {
        return Ok(());
    }
    let mut stand_ins = StandIns {
        copy: module.exports.get_func("checked_memory_copy")?,
        fill: module.exports.get_func("checked_memory_fill")?,
    };
    for (id, function) in module.funcs.iter_local_mut() {
        if id != stand_ins.copy && id != stand_ins.fill {
            dfs_pre_order_mut(&mut stand_ins, function, function.entry_block());
        }
    }
    Ok(())
}
