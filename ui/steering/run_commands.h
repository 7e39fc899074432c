#pragma once

namespace tw::ui {

class Workbench;

/// The Run menu.
void installRunCommands(Workbench& bench);

} // namespace tw::ui
