// Gives atomic updates the order, the scope and the denormals that PTX's own instructions would lose.

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <bit>

#include "compiler/ptx/passes.hpp"

namespace clutch::compiler::ptx {
namespace {

llvm::SmallVector<llvm::AtomicRMWInst*> atomic_updates(llvm::Function& function) {
  llvm::SmallVector<llvm::AtomicRMWInst*> updates;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) updates.push_back(update);
  }
  return updates;
}

// An update that changes nothing has no need to win the race, unless it has to release.
void replace_with_swap_loop(llvm::AtomicRMWInst& update) {
  llvm::BasicBlock* before = update.getParent();
  llvm::BasicBlock* loop = before->splitBasicBlock(&update);
  llvm::BasicBlock* after = loop->splitBasicBlock(update.getNextNode());
  llvm::IRBuilder<> builder(&update);
  llvm::Type* bits = builder.getIntNTy(update.getType()->getScalarSizeInBits());
  llvm::PHINode* guess = builder.CreatePHI(bits, 2);
  const auto updated = [&](llvm::Value* value) {
    value = builder.CreateBitCast(value, update.getType());
    return builder.CreateBitCast(
        llvm::buildAtomicRMWValue(update.getOperation(), builder, value, update.getValOperand()), bits);
  };
  const llvm::AtomicOrdering order = update.getOrdering();
  llvm::Value* outcome =
      builder.CreateAtomicCmpXchg(update.getPointerOperand(), guess, updated(guess), {}, order,
                                  llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(order), update.getSyncScopeID());
  llvm::Value* found = builder.CreateExtractValue(outcome, 0);
  llvm::Value* old = builder.CreateBitCast(found, update.getType());
  llvm::Value* done = builder.CreateExtractValue(outcome, 1);
  if (!llvm::isReleaseOrStronger(order)) done = builder.CreateOr(done, builder.CreateICmpEQ(updated(found), found));
  guess->addIncoming(llvm::ConstantInt::get(bits, 0), before);
  guess->addIncoming(found, loop);
  builder.CreateCondBr(done, after, loop);
  update.getNextNode()->eraseFromParent();
  update.replaceAllUsesWith(old);
  update.eraseFromParent();
}

}  // namespace

void spell_out_atomic_orders(llvm::Function& function) {
  for (llvm::AtomicRMWInst* update : atomic_updates(function)) {
    using enum llvm::AtomicOrdering;
    const llvm::AtomicOrdering order = update->getOrdering();
    const llvm::SyncScope::ID scope = update->getSyncScopeID();
    // A plain `atom` has the scope of the device.
    if (scope == llvm::SyncScope::System) {
      replace_with_swap_loop(*update);
      continue;
    }
    if (llvm::isReleaseOrStronger(order)) {
      llvm::IRBuilder<>(update).CreateFence(order == SequentiallyConsistent ? order : AcquireRelease, scope);
    }
    if (llvm::isAcquireOrStronger(order)) llvm::IRBuilder<>(update->getNextNode()).CreateFence(AcquireRelease, scope);
    update->setOrdering(Monotonic);
  }
}

void keep_denormals_in_atomic_sums(llvm::Function& function) {
  // From here up, an addend absorbs any denormal, and cancels to none.
  constexpr auto least_safe = std::bit_cast<uint32_t>(0x1p-100F);
  if (function.getDenormalMode(llvm::APFloat::IEEEsingle()) != llvm::DenormalMode::getIEEE()) return;
  for (llvm::AtomicRMWInst* sum : atomic_updates(function)) {
    if (sum->getOperation() != llvm::AtomicRMWInst::FAdd || !sum->getType()->isFloatTy()) continue;
    if (sum->getPointerOperand()->stripPointerCasts()->getType()->getPointerAddressSpace() == local_space) continue;
    llvm::IRBuilder<> builder(sum);
    llvm::Value* size = builder.CreateAnd(builder.CreateBitCast(sum->getValOperand(), builder.getInt32Ty()), INT32_MAX);
    llvm::Value* is_tiny = builder.CreateICmpULT(size, builder.getInt32(least_safe));
    if (is_tiny == builder.getFalse()) continue;

    llvm::Instruction* end_if_tiny = nullptr;
    llvm::Instruction* end_otherwise = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(is_tiny, sum, &end_if_tiny, &end_otherwise);
    llvm::PHINode* old = llvm::IRBuilder<>(sum).CreatePHI(sum->getType(), 2);
    sum->replaceAllUsesWith(old);
    sum->moveBefore(end_otherwise->getIterator());
    auto* exact = llvm::IRBuilder<>(end_if_tiny).Insert(llvm::cast<llvm::AtomicRMWInst>(sum->clone()));
    old->addIncoming(sum, sum->getParent());
    old->addIncoming(exact, exact->getParent());
    replace_with_swap_loop(*exact);
  }
}

}  // namespace clutch::compiler::ptx
