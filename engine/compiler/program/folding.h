#pragma once

#include "engine/compiler/graph/constants.h"
#include "engine/compiler/program/interpreter.h"

// A node is folded by the rule that compiles it: the interpreter runs the steps that the rule writes.
namespace tw::network {

/// For a node whose operands are known, and whose shapes are fixed.
bool canFold(const Graph& graph, NodeId id, Constants& constants);

/// Its outputs. Throws NotKnown, or the InputError of a constant.
std::map<ValueId, Contents> fold(const Graph& graph, NodeId id, Constants& constants);

} // namespace tw::network
