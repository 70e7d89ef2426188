#include "compiler/ptx/lower.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/client/ptx_name.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/ptx/passes.hpp"

namespace clutch::compiler::ptx {
namespace {

constexpr cl_int failure = CL_BUILD_PROGRAM_FAILURE;
constexpr llvm::StringRef denormal_mode = "denormal-fp-math-f32";

Result<std::unique_ptr<llvm::TargetMachine>> create_machine(const llvm::Triple& triple, const Target& target) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  std::string error;
  const llvm::Target* nvptx = llvm::TargetRegistry::lookupTarget(triple, error);
  if (nvptx == nullptr) return fail(failure, "{}", error);
  const std::unique_ptr<llvm::MCSubtargetInfo> processors(nvptx->createMCSubtargetInfo(triple, "", ""));
  if (!processors->isCPUStringValid(target.processor)) return fail(failure, "unknown GPU '{}'", target.processor);

  const std::string features = target.ptx_version != 0 ? fmt::format("+ptx{}", target.ptx_version) : "";
  return std::unique_ptr<llvm::TargetMachine>(nvptx->createTargetMachine(
      triple, target.processor, features, {}, std::nullopt, std::nullopt, llvm::CodeGenOptLevel::Aggressive));
}

// Functions that disagree about denormals cannot be inlined into one another, so the library follows the kernels.
void spread_denormal_mode(llvm::Module& module) {
  const bool flushes =
      llvm::any_of(module, [](const llvm::Function& function) { return function.hasFnAttribute(denormal_mode); });
  for (llvm::Function& function : module) {
    function.removeFnAttr(denormal_mode);
    if (flushes && !function.isDeclaration()) function.addFnAttr(denormal_mode, "preserve-sign,preserve-sign");
  }
}

// Arrays and trip counts show only after inlining, and each round of unrolling uncovers the next loop of a nest.
void optimize(llvm::Module& module, llvm::TargetMachine& machine) {
  run_passes(module, "thinlto-pre-link<O3>", &machine);
  for (int depth = 0; depth < 3; ++depth) {
    const auto marks = [](llvm::Function& function) { return !function.isDeclaration() && mark_array_loops(function); };
    if (llvm::count_if(module, marks) == 0) break;
    run_passes(module, "function(loop(loop-unroll-full),sroa<modify-cfg>,early-cse,simplifycfg)", &machine);
  }
  llvm::for_each(module, inline_array_calls);
  run_passes(module, "default<O3>", &machine);
}

llvm::Value* approximate_quotient(llvm::Instruction& division, llvm::Value* dividend, llvm::Value* divisor) {
  llvm::IRBuilder<> builder(&division);
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(divisor)) {
    const llvm::APFloat reciprocal = llvm::APFloat(1.0F) / constant->getValue();
    if (reciprocal.isNormal())
      return builder.CreateFMul(dividend, llvm::ConstantFP::get(divisor->getType(), reciprocal));
  }
  const bool flushes = division.getFunction()->hasFnAttribute(denormal_mode);
  return builder.CreateIntrinsic(flushes ? llvm::Intrinsic::nvvm_div_full_ftz : llvm::Intrinsic::nvvm_div_full,
                                 {dividend, divisor});
}

// Unless asked to round correctly, a float division may be off by 2.5 ulp. LLVM itself handles relaxed math.
void cheapen_divisions(llvm::Function& function) {
  for (llvm::Instruction& division : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (division.getOpcode() != llvm::Instruction::FDiv || !division.getType()->getScalarType()->isFloatTy()) continue;
    if (division.hasApproxFunc() || llvm::cast<llvm::FPMathOperator>(division).getFPAccuracy() < 2.5F) continue;

    llvm::Value* dividend = division.getOperand(0);
    llvm::Value* divisor = division.getOperand(1);
    llvm::Value* quotient = llvm::PoisonValue::get(division.getType());
    if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(division.getType())) {
      llvm::IRBuilder<> builder(&division);
      for (uint64_t lane = 0; lane < vector->getNumElements(); ++lane) {
        llvm::Value* element = approximate_quotient(division, builder.CreateExtractElement(dividend, lane),
                                                    builder.CreateExtractElement(divisor, lane));
        quotient = builder.CreateInsertElement(quotient, element, lane);
      }
    } else {
      quotient = approximate_quotient(division, dividend, divisor);
    }
    division.replaceAllUsesWith(quotient);
    division.eraseFromParent();
  }
}

bool changes_sign(const llvm::Value& value) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&value))
    return call->getIntrinsicID() == llvm::Intrinsic::fabs;
  return llvm::isa<llvm::UnaryOperator>(value);
}

// Whether more may be seen of a NaN, through this use, than that it is one.
bool shows_bits(const llvm::User& user, llvm::SmallPtrSetImpl<const llvm::User*>& visited) {
  if (changes_sign(user) || llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst, llvm::ExtractElementInst,
                                      llvm::InsertElementInst, llvm::ShuffleVectorInst>(user)) {
    return visited.insert(&user).second &&
           llvm::any_of(user.users(), [&](const llvm::User* next) { return shows_bits(*next, visited); });
  }
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&user)) {
    return call->getIntrinsicID() == llvm::Intrinsic::copysign;
  }
  return llvm::isa<llvm::BitCastInst>(user) || !llvm::isa<llvm::BinaryOperator, llvm::CmpInst, llvm::CastInst>(user);
}

// As assembly, since instruction selection would recognize plain integer logic.
llvm::Value* with_sign_changed(llvm::IRBuilder<>& builder, llvm::Value* number, bool negate) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(number->getType())) {
    llvm::Value* result = llvm::PoisonValue::get(number->getType());
    for (uint64_t lane = 0; lane < vector->getNumElements(); ++lane) {
      llvm::Value* element = with_sign_changed(builder, builder.CreateExtractElement(number, lane), negate);
      result = builder.CreateInsertElement(result, element, lane);
    }
    return result;
  }
  const unsigned width = number->getType()->getScalarSizeInBits();
  const uint64_t sign = uint64_t{1} << (width - 1);
  llvm::Type* bits = builder.getIntNTy(width);
  auto* logic = llvm::InlineAsm::get(
      llvm::FunctionType::get(bits, {bits}, false),
      fmt::format("{}.b{} $0, $1, {:#x};", negate ? "xor" : "and", width, negate ? sign : sign - 1),
      width == 16   ? "=h,h"
      : width == 32 ? "=r,r"
                    : "=l,l",
      /*hasSideEffects=*/false);
  llvm::CallInst* changed = builder.CreateCall(logic, {builder.CreateBitCast(number, bits)});
  changed->setDoesNotAccessMemory();
  changed->setDoesNotThrow();
  changed->addFnAttr(llvm::Attribute::WillReturn);
  return builder.CreateBitCast(changed, number->getType());
}

// LLVM's `fabs` and `fneg` touch only the sign bit, and it makes them of integer logic too. PTX's `abs` and `neg` may
// give any NaN for a NaN, so they are left only to arithmetic, where they cost nothing.
void change_signs_exactly(llvm::Function& function) {
  for (llvm::Instruction& change : llvm::instructions(function)) {
    if (!changes_sign(change) || change.hasNoNaNs()) continue;
    const auto is_seen = [](const llvm::Use& use) {
      llvm::SmallPtrSet<const llvm::User*, 8> visited;
      return shows_bits(*use.getUser(), visited);
    };
    if (llvm::none_of(change.uses(), is_seen)) continue;
    llvm::IRBuilder<> builder(&change);
    change.replaceUsesWithIf(with_sign_changed(builder, change.getOperand(0), llvm::isa<llvm::UnaryOperator>(change)),
                             is_seen);
  }
}

// PTX has no `copysign` for halves, and LLVM would make it of `abs` and `neg`.
void copy_half_signs_exactly(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* copy = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (copy == nullptr || copy->getIntrinsicID() != llvm::Intrinsic::copysign) continue;
    if (!copy->getType()->getScalarType()->isHalfTy()) continue;
    llvm::IRBuilder<> builder(copy);
    llvm::Type* bits = copy->getType()->getWithNewType(builder.getInt16Ty());
    llvm::Value* size = builder.CreateBitCast(with_sign_changed(builder, copy->getArgOperand(0), false), bits);
    llvm::Value* sign = builder.CreateAnd(builder.CreateBitCast(copy->getArgOperand(1), bits), 0x8000);
    copy->replaceAllUsesWith(builder.CreateBitCast(builder.CreateOr(size, sign), copy->getType()));
    copy->eraseFromParent();
  }
}

// Instruction selection would end in a fatal error.
Result<void> check_assembly_results(llvm::Function& function) {
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || !call->isInlineAsm()) continue;
    const auto& assembly = llvm::cast<llvm::InlineAsm>(*call->getCalledOperand());
    for (unsigned index = 0; const llvm::InlineAsm::ConstraintInfo& operand : assembly.ParseConstraints()) {
      if (operand.Type != llvm::InlineAsm::isOutput || operand.isIndirect) continue;
      llvm::Type* type =
          call->getType()->isStructTy() ? call->getType()->getStructElementType(index++) : call->getType();
      const std::string& code = operand.Codes.front();
      const uint64_t room = code == "h" ? 16 : code == "r" || code == "f" ? 32 : code == "q" ? 128 : 64;
      if (const uint64_t bits = function.getDataLayout().getTypeSizeInBits(type); bits > room) {
        return fail(failure, "a result of {} bits does not fit the constraint '{}' in asm(\"{}\")", bits, code,
                    std::string_view(assembly.getAsmString()));
      }
    }
  }
  return {};
}

// Straight-line strength reduction takes quadratic time, which is seconds for an unrolled hash or cipher.
class SkipInLongCode final : public llvm::OptPassGate {
 public:
  explicit SkipInLongCode(llvm::Module& module) : context_(module.getContext()), previous_(context_.getOptPassGate()) {
    const auto is_long = [](const llvm::Function& function) { return function.getInstructionCount() > 5000; };
    if (llvm::any_of(module, is_long)) context_.setOptPassGate(*this);
  }
  ~SkipInLongCode() override { context_.setOptPassGate(previous_); }

  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef name, llvm::StringRef /*unit*/) const override { return name != "slsr"; }

 private:
  llvm::LLVMContext& context_;
  llvm::OptPassGate& previous_;
};

Result<Code> emit(llvm::Module& module, llvm::TargetMachine& machine, Output output) {
  std::string problems;
  if (llvm::raw_string_ostream stream(problems); llvm::verifyModule(module, &stream)) {
    return fail(failure, "the PTX lowering made invalid IR: {}", problems);
  }
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  if (output == Output::llvm_ir) {
    module.print(stream, nullptr);
  } else {
    SkipInLongCode gate(module);
    llvm::legacy::PassManager passes;
    machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
    passes.run(module);
  }
  return Code{.bytes = std::string(text)};
}

}  // namespace

Result<Code> lower(llvm::Module& module, std::span<const KernelInfo> kernels, const Target& target,
                   const Specialization& specialization, Output output) {
  TRY(const auto machine, create_machine(module.getTargetTriple(), target));
  module.setDataLayout(machine->createDataLayout());
  spread_denormal_mode(module);
  build_entries(module, kernels, specialization);
  optimize(module, *machine);
  for (llvm::Function& function : module) ENSURE(check_assembly_results(function));

  // These come after the optimizer, which understands plain division and constant memory better.
  llvm::for_each(module, cheapen_divisions);
  llvm::for_each(module, copy_half_signs_exactly);
  llvm::for_each(module, change_signs_exactly);
  llvm::for_each(module, keep_denormals_in_atomic_sums);
  llvm::for_each(module, spell_out_atomic_orders);
  keep_null_across_spaces(module);
  keep_local_null_free(module);
  for (const KernelInfo& kernel : kernels) mark_read_only_loads(*module.getFunction(kernel.name), kernel);
  move_constants_to_global_memory(module);
  for (llvm::GlobalValue& value : module.global_values()) value.setName(ptx_name(value.getName()));
  return emit(module, *machine, output);
}

}  // namespace clutch::compiler::ptx
