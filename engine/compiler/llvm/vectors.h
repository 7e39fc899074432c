#pragma once

#include "engine/compiler/llvm/code.h"
#include "engine/trial/element.h"
#include "engine/trial/target.h"

namespace tw {

/// Memory access on vectors with as many lanes as the target has floats, and arithmetic on those of floats.
class Vectors {
public:
    Vectors(Code& code, const Target& target);

    std::int64_t lanes;
    /// Whose instructions it may ask for by name.
    Isa isa;

    /// The same for another type of element. A truth value is a byte.
    Vectors of(ElementType type) const;
    /// For arithmetic on so many vectors as one.
    Vectors times(std::int64_t count) const;
    Code& code() const { return code_; }
    LLVMTypeRef elementType() const { return LLVMGetElementType(type_); }

    LLVMTypeRef type() const { return type_; }
    /// The same address, counted in this type's elements.
    Ptr pointer(const Ptr& address) const { return {&code_, address.value(), 0, elementType()}; }
    /// The same bits as a vector of this type.
    Value bitsOf(Value vector) const { return LLVMBuildBitCast(code_.builder(), vector, type_, ""); }

    /// A scalar constant of any type, in every lane.
    Value repeated(Value scalar) const {
        return constantVector(lanes, [&](std::int64_t) { return scalar; });
    }
    Value constant(float value) const { return repeated(LLVMConstReal(code_.floatType(), value)); }
    Value integer(std::int64_t value) const {
        return repeated(LLVMConstInt(elementType(), static_cast<std::uint64_t>(value), value < 0 ? 1 : 0));
    }
    Value zero() const { return LLVMConstNull(type_); }

    /// Touches only the first `count` floats, or a whole vector if there are more. Lanes beyond them load as zero.
    Value load(const Ptr& from, std::int64_t count) const;
    Value load(const Ptr& from) const { return load(from, lanes); }
    void store(Value vector, const Ptr& to, std::int64_t count) const;
    void store(Value vector, const Ptr& to) const { store(vector, to, lanes); }
    Value broadcast(const Ptr& from) const { return splat(loadScalar(from)); }
    Value splat(Value scalar) const;

    Value loadScalar(const Ptr& from) const;
    void storeScalar(Value scalar, const Ptr& to) const;
    Value withLane(Value vector, const Int& lane, Value scalar) const;
    Value sumOfLanes(Value vector) const;

    Value add(Value a, Value b) const;
    Value subtract(Value a, Value b) const;
    Value multiply(Value a, Value b) const;
    /// a * b + c, in one instruction where the target has one.
    Value multiplyAdd(Value a, Value b, Value c) const;
    /// a < b ? yes : no, lane by lane.
    Value ifLess(Value a, Value b, Value yes, Value no) const;

    void copy(const Ptr& from, const Ptr& to, std::int64_t floats) const;
    void fill(const Ptr& to, std::int64_t floats, Value vector) const;
    void clear(const Ptr& to, std::int64_t floats) const { fill(to, floats, zero()); }
    /// Lays `count` floats that are `stride` apart side by side, with zeros after them up to `width`.
    void gather(const Ptr& from, std::int64_t stride, const Int& count, const Ptr& to, const Int& width) const;

    /// Calls body(offset, count) for each vector of a range, in a loop: count is `lanes` but for the last.
    void forEach(std::int64_t floats, const std::function<void(Int, std::int64_t)>& body) const;
    /// The same, with carried = body(offset, count, carried).
    Values forEach(std::int64_t floats, const Values& carried,
                   const std::function<Values(Int, std::int64_t, Values)>& body) const;

    enum class Cache { First, Second };
    void prefetch(const Ptr& address, Cache cache) const;

    /// Lane i of `count` comes from positionOf(i). Positions count through a's lanes and then b's.
    using Positions = std::function<std::int64_t(std::int64_t)>;
    Value shuffle(Value a, Value b, const Positions& positionOf, std::int64_t count) const;
    Value shuffle(Value a, Value b, const Positions& positionOf) const { return shuffle(a, b, positionOf, lanes); }
    /// The columns of a square that has these rows, and zeros after them.
    Values transposed(Values rows) const;

    static Value constantVector(std::int64_t count, const std::function<Value(std::int64_t)>& elementAt);

private:
    Value aligned(Value access) const;
    Value firstLanesMask(std::int64_t count) const;

    Code& code_;
    LLVMTypeRef type_;
    unsigned elementBytes_ = sizeof(float);
    bool hasMasks_;
};

} // namespace tw
