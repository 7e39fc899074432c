#pragma once

class QAction;
class QWidget;

namespace tw::ui {

class MixSelection;

/// The mixes, beside the layers of the selected one.
QWidget* makeMixTables(MixSelection* selection, QAction* exportMix);

} // namespace tw::ui
