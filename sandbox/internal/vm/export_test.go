package vm

const ModuleSHA256 = moduleSHA256

var Plan = plan
