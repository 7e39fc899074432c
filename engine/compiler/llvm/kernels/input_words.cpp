#include "engine/compiler/llvm/kernels/input_words.h"

#include "engine/compiler/llvm/vector_math.h"

namespace tw {
namespace {

/// What takes a byte of X to the signedness that the instruction wants.
std::int64_t signOffsetOf(const MicroKernel& micro, ElementType type) {
    return (type == ElementType::I8 ? 128 : 0) - (micro.instruction == MicroKernel::SignedBytes ? 128 : 0);
}

Value splatAs(const Vectors& vectors, Value number) {
    return vectors.splat(LLVMBuildTrunc(vectors.code().builder(), number, vectors.elementType(), ""));
}

} // namespace

InputWords::InputWords(const Job& job, const Int& row)
    : job_(job), micro_(job.plan.micro), type_(job.plan.op.format.x),
      terms_(job.vectors.times(micro_.termsPerStep()).of(type_)) {
    if (type_ != ElementType::F32) {
        // A zero that is NaN must not make the code undefined.
        Value given = job.vectors.loadScalar(job.rangeOf(row) + 1);
        zero_ = LLVMBuildFreeze(job.code.builder(),
                                LLVMBuildFPToSI(job.code.builder(), given, job.code.int32Type(), ""), "");
    }
}

Value InputWords::wordsOf(Value bytes) const {
    LLVMBuilderRef builder = job_.code.builder();
    return job_.vectors.bitsOf(
        micro_.instruction == MicroKernel::Pairs
            ? LLVMBuildSub(builder, emitConversion(terms_, bytes, type_, ElementType::I16),
                           splatAs(terms_.of(ElementType::I16), zero_), "")
            : LLVMBuildXor(builder, bytes, terms_.integer(signOffsetOf(micro_, type_) != 0 ? 128 : 0), ""));
}

void InputWords::copy(const Ptr& from, const Ptr& to, std::int64_t elements) const {
    if (zero_ == nullptr) {
        job_.vectors.copy(from, to, elements);
        return;
    }
    const std::int64_t perWord = micro_.termsPerStep();
    terms_.forEach(elements, [&](const Int& at, std::int64_t count) {
        Value bytes = terms_.shuffle(terms_.load(from + at, count), splatAs(terms_, zero_),
                                     [&](std::int64_t lane) { return lane < count ? lane : terms_.lanes + lane; });
        job_.vectors.store(wordsOf(bytes), to + at / perWord, divideUp(count, perWord));
    });
}

void InputWords::pad(const Ptr& to, std::int64_t words) const {
    const bool isZero = zero_ == nullptr || micro_.instruction == MicroKernel::Pairs;
    job_.vectors.fill(to, words, isZero ? job_.vectors.zero() : wordsOf(splatAs(terms_, zero_)));
}

Value InputWords::stagedZero() const {
    const Vectors words = job_.vectors.of(ElementType::I32);
    return micro_.instruction == MicroKernel::Pairs
               ? words.zero()
               : words.splat(
                     LLVMBuildAdd(job_.code.builder(), zero_, job_.code.int32(signOffsetOf(micro_, type_)), ""));
}

} // namespace tw
