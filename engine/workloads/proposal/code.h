#pragma once

#include "engine/workloads/proposal/entries.h"

#include <deque>

namespace tw::proposal {

/// An expression or a statement, with no more than matters to what memory it touches.
struct Node {
    enum class Kind {
        Constant,
        /// Something that is not understood. Its parts are still followed.
        Opaque,
        // Places: `slot`; what a pointer points to; and `number` bytes into another place.
        Variable,
        Pointee,
        Field,
        AddressOf,
        Cast,
        /// Of `operation`, with the second part times `number` where a pointer moves.
        Binary,
        /// Gives the old value if `isPostfix`.
        Assign,
        Choice,
        /// Of Code::routines[slot].
        Call,
        /// Of `name`, which has no body in the user's files.
        LibraryCall,
        /// A list of values for an array.
        List,
        /// `slot` starts anew, as its part or as nothing.
        Declare,
        Block,
        If,
        /// The condition, the body and the step.
        Loop,
        Switch,
        Break,
        Continue,
        Return,
    };

    Kind kind = Kind::Block;
    std::vector<Node> parts;
    CXBinaryOperatorKind operation = CXBinaryOperator_Invalid;
    double number = 1;
    int slot = -1;
    bool isPostfix = false;
    std::string name;
    /// Of its value; nothing for what is no number.
    std::optional<ElementType> type;
    /// Its size, and that of what it points to. A variable-length array's is a product, with `lengths`.
    double bytes = 0;
    double pointeeBytes = 0;
    std::vector<Node> lengths;
    bool pointsToConst = false;
};

struct Routine {
    std::vector<int> parameters;
    std::vector<bool> byReference;
    /// The slots of its parameters and of all that it declares.
    std::vector<int> variables;
    Node body;
};

/// The entry and all that it calls. Each variable has one slot, and so has each array for all of its elements.
struct Code {
    /// The first is the entry.
    std::deque<Routine> routines;
    /// Sets the tables that lie outside any function.
    Node globals;
    /// Whether each stands for many values, none of which a store replaces.
    std::vector<bool> isSummary;
};

Code codeOf(const Function& entry);

} // namespace tw::proposal
