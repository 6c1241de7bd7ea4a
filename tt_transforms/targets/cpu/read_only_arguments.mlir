// IREE writes into an argument whose one user takes it as a destination, as `outs(%argument)` does. A second
// user, which costs nothing, makes it copy the argument first.
//
// PDL cannot ask whether a pattern has been applied, so each import is made anew without its name.
pdl.pattern : benefit(1) {
  %tensor = pdl.type
  %operands = pdl.operands
  %name = pdl.attribute
  %encoding = pdl.attribute
  %segments = pdl.attribute
  %import = pdl.operation "hal.tensor.import"(%operands : !pdl.range<value>)
      {"name" = %name, "target_encoding" = %encoding, "operandSegmentSizes" = %segments} -> (%tensor : !pdl.type)
  pdl.rewrite %import {
    %nameless = pdl.operation "hal.tensor.import"(%operands : !pdl.range<value>)
        {"target_encoding" = %encoding, "operandSegmentSizes" = %segments} -> (%tensor : !pdl.type)
    %argument = pdl.result 0 of %nameless
    %user = pdl.operation "util.optimization_barrier"(%argument : !pdl.value) -> (%tensor : !pdl.type)
    pdl.replace %import with %nameless
  }
}

// An argument that is given up to the module may be written.
pdl.pattern : benefit(2) {
  %tensor = pdl.type
  %operands = pdl.operands
  %name = pdl.attribute
  %encoding = pdl.attribute
  %segments = pdl.attribute
  %consume = pdl.attribute
  %import = pdl.operation "hal.tensor.import"(%operands : !pdl.range<value>)
      {"name" = %name, "target_encoding" = %encoding, "operandSegmentSizes" = %segments, "consume" = %consume}
      -> (%tensor : !pdl.type)
  pdl.rewrite %import {
    %nameless = pdl.operation "hal.tensor.import"(%operands : !pdl.range<value>)
        {"target_encoding" = %encoding, "operandSegmentSizes" = %segments, "consume" = %consume}
        -> (%tensor : !pdl.type)
    pdl.replace %import with %nameless
  }
}
