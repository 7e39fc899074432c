#include "engine/compiler/program/interpreter.h"

#include "engine/base/text.h"
#include "engine/trial/element_bytes.h"

#include <array>
#include <cmath>

namespace tw::network {

class Interpreter::NestRun {
public:
    NestRun(std::vector<Memory>& memories, const LoopNest& nest, std::int64_t turn)
        : memories_(memories), nest_(nest), turn_(turn),
          extents_(numbersOf(joined(nest.target.shape, nest.reducedExtents))), strides_(extents_.size()) {
        addCursors(nest.target);
        term_ = instructionsOf(nest.term);
        result_ = instructionsOf(nest.result);
        identity_ = valueOfConstant(*identityOf(nest.reduction, nest.term.type()).term());
        isPlainProduct_ = nest.reduction == Reduction::Sum && !nest.reducedExtents.empty() && term_.size() == 3 &&
                          readsPlainFloats(term_[0]) && readsPlainFloats(term_[1]) &&
                          term_[2].term->operation == Operation::Multiply;
    }

    void run() {
        forEachPosition(0, nest_.target.shape.size(), [this] { computeElement(); });
    }

private:
    struct Instruction {
        const Term* term = nullptr;
        /// Positions among the instructions.
        std::vector<std::size_t> operands;
        /// Of a read: its cursor, which those of its lookups follow, and its offset.
        std::size_t cursor = 0;
        Size offset;
        Scalar value;
    };

    static Scalar valueOfConstant(const Term& term) { return {term.real, term.bits}; }

    Size atThisTurn(const Size& size) const {
        return valueOf<Size>(size, [&](const Factor& named) {
            return named.slot == turnSlot ? Size(turn_) : Size::open(named.name, named.slot, named.least, named.most);
        });
    }

    Integers numbersOf(const Shape& sizes) const {
        return transformed(sizes, [&](const Size& size) { return atThisTurn(size).fixed(); });
    }

    void addCursors(const View& view) {
        const auto add = [&](const Shape& strides) {
            const Integers numbers = numbersOf(strides);
            for (std::size_t axis = 0; axis < strides_.size(); ++axis) {
                strides_[axis].push_back(axis < numbers.size() ? numbers[axis] : 0);
            }
            cursors_.push_back(0);
        };
        add(view.strides);
        for (const Lookup& lookup : view.lookups) {
            add(lookup.strides);
        }
    }

    std::vector<Instruction> instructionsOf(const Formula& formula) {
        std::vector<Instruction> instructions;
        std::map<const Term*, std::size_t> positions;
        for (const Term* term : formula.terms()) {
            const auto positionOf = [&](const Formula& operand) { return positions.at(operand.term()); };
            positions[term] = instructions.size();
            instructions.push_back({term, transformed(term->operands, positionOf), cursors_.size(),
                                    atThisTurn(term->view.offset), valueOfConstant(*term)});
            if (term->operation == Operation::Read) {
                addCursors(term->view);
            }
        }
        return instructions;
    }

    template <typename Body>
    void forEachPosition(std::size_t axis, std::size_t end, const Body& body) {
        if (axis == end) {
            body();
            return;
        }
        const auto move = [&](std::int64_t steps) {
            for (std::size_t cursor = 0; cursor < cursors_.size(); ++cursor) {
                cursors_[cursor] += steps * strides_[axis][cursor];
            }
        };
        for (std::int64_t index = 0; index < extents_[axis]; ++index) {
            forEachPosition(axis + 1, end, body);
            move(1);
        }
        move(-extents_[axis]);
    }

    Scalar load(BufferId buffer, ElementType type, std::int64_t index) const {
        const Memory& memory = memories_[buffer];
        const auto open = memory.open.find(index);
        return open != memory.open.end() ? Scalar{0, open->second} : loadScalar(memory.bytes, type, index);
    }

    std::int64_t indexOf(const View& view, std::int64_t offset, std::size_t cursor) const {
        offset += cursors_[cursor];
        for (const Lookup& lookup : view.lookups) {
            offset += load(lookup.table, ElementType::I64, cursors_[++cursor]).whole.fixed();
        }
        return offset;
    }

    const Scalar& evaluate(std::vector<Instruction>& instructions) {
        for (Instruction& instruction : instructions) {
            const Term& term = *instruction.term;
            if (term.operation == Operation::Read) {
                instruction.value = term.view.buffer == counting
                                        ? Scalar{0, instruction.offset + cursors_[instruction.cursor]}
                                        : load(term.view.buffer, term.type,
                                               indexOf(term.view, instruction.offset.fixed(), instruction.cursor));
            } else if (term.operation == Operation::Total) {
                instruction.value = total_;
            } else if (term.operation == Operation::Convert) {
                instruction.value =
                    converted(instructions[instruction.operands[0]].value, term.operands[0].type(), term.type);
            } else if (term.operation != Operation::Constant) {
                for (std::size_t index = 0; index < instruction.operands.size(); ++index) {
                    operands_.at(index) = instructions[instruction.operands[index]].value;
                }
                instruction.value = applied(term.operation, term.operands.back().type(),
                                            std::span(operands_).first(instruction.operands.size()));
            }
        }
        return instructions.back().value;
    }

    bool readsPlainFloats(const Instruction& instruction) const {
        const Term& term = *instruction.term;
        return term.operation == Operation::Read && term.type == ElementType::F32 && term.view.lookups.empty() &&
               memories_[term.view.buffer].open.empty();
    }

    /// Products of weights have far more terms than any other constant.
    void sumProducts() {
        const auto reader = [&](const Instruction& read) {
            return
                [bytes = memories_[read.term->view.buffer].bytes, first = read.offset.fixed() + cursors_[read.cursor],
                 stride = strides_.back()[read.cursor]](std::int64_t index) -> double {
                    return elementAt<float>(bytes, static_cast<std::size_t>(first + index * stride));
                };
        };
        forEachPosition(nest_.target.shape.size(), extents_.size() - 1, [&] {
            const auto left = reader(term_[0]);
            const auto right = reader(term_[1]);
            double sum = total_.real;
            for (std::int64_t index = 0; index < extents_.back(); ++index) {
                sum += left(index) * right(index);
            }
            total_.real = sum;
        });
    }

    void reduceTerms() {
        std::int64_t count = 0;
        forEachPosition(nest_.target.shape.size(), extents_.size(), [&] {
            const Scalar& term = evaluate(term_);
            total_ = count++ == 0 ? term
                                  : applied(operationOf(nest_.reduction), nest_.term.type(), std::array{total_, term});
        });
        total_.real /= nest_.reduction == Reduction::Mean ? static_cast<double>(count) : 1;
    }

    void computeElement() {
        total_ = identity_;
        isPlainProduct_ ? sumProducts() : reduceTerms();
        const Scalar& value = evaluate(result_);
        Memory& memory = memories_[nest_.target.buffer];
        const std::int64_t index = indexOf(nest_.target, targetOffset_, 0);
        storeScalar(memory.own, nest_.target.type, index, value);
        memory.open.erase(index);
        if (!value.whole.known()) {
            memory.open.emplace(index, value.whole);
        }
    }

    std::vector<Memory>& memories_;
    const LoopNest& nest_;
    const std::int64_t turn_;
    const std::int64_t targetOffset_ = atThisTurn(nest_.target.offset).fixed();
    const Integers extents_;
    /// By axis and then by cursor.
    std::vector<Integers> strides_;
    Integers cursors_;
    std::vector<Instruction> term_, result_;
    std::array<Scalar, 3> operands_;
    Scalar identity_, total_;
    bool isPlainProduct_ = false;
};

Shape Contents::sizes() const {
    Shape sizes;
    for (std::int64_t index = 0; index < std::ssize(tensor); ++index) {
        const Scalar element = loadScalar(tensor.bytes, tensor.type, index);
        if (element.real != std::floor(element.real) || std::abs(element.real) > 0x1p24) {
            throw NotKnown("mixes open sizes with fractions");
        }
        sizes.push_back(open.contains(index) ? open.at(index)
                                             : converted(element, tensor.type, ElementType::I64).whole);
    }
    return sizes;
}

Interpreter::Interpreter(const Program& program, Constants& constants)
    : program_(program), memories_(program.buffers.size()) {
    for (BufferId id = 0; id < memories_.size(); ++id) {
        const Buffer& buffer = program.buffers[id];
        Memory& memory = memories_[id];
        if (buffer.place == Buffer::Place::Weights) {
            memory.bytes = buffer.source != none ? constants.get(buffer.source).bytes : buffer.bytes;
        } else {
            memory.own.resize(buffer.elements.most() * bytesOf(buffer.type));
            memory.bytes = memory.own;
        }
    }
}

bool Interpreter::run() {
    for (const Step& step : program_.steps) {
        for (std::int64_t turn = 0; turn < step.turns.fixed(); ++turn) {
            for (const LoopNest* nest : step.nests()) {
                NestRun(memories_, *nest, turn).run();
            }
        }
    }
    const auto status = std::ranges::find(program_.buffers, Buffer::Place::Status, &Buffer::place);
    if (status == program_.buffers.end()) {
        return true;
    }
    const Memory& memory = memories_[status - program_.buffers.begin()];
    return memory.open.empty() && loadScalar(memory.bytes, status->type, 0).whole == 0;
}

Contents Interpreter::contentsOf(const View& view) const {
    const Memory& memory = memories_[view.buffer];
    const std::int64_t count = elementsOf(view.shape).fixed();
    const std::int64_t first = count == 0 ? 0 : view.offset.fixed();
    const std::size_t width = bytesOf(view.type);
    Contents contents;
    contents.tensor = {TensorType{view.type, fixedSizes(view.shape)},
                       std::string(memory.bytes.substr(first * width, count * width))};
    for (auto entry = memory.open.lower_bound(first); entry != memory.open.lower_bound(first + count); ++entry) {
        contents.open.emplace(entry->first - first, entry->second);
    }
    return contents;
}

} // namespace tw::network
