// Kernels that do nothing but multiply and add, or read, or copy. Each row of an argument is a workgroup.

#as_written = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>
!rows = tensor<?x?xf32>

stream.executable private @limits {
  stream.executable.export public @narrow workgroups(%rows: index) -> (index, index, index) {
    %one = arith.constant 1 : index
    stream.return %rows, %one, %one : index, index, index
  }
  stream.executable.export public @wide workgroups(%rows: index) -> (index, index, index) {
    %one = arith.constant 1 : index
    stream.return %rows, %one, %one : index, index, index
  }
  stream.executable.export public @read workgroups(%rows: index) -> (index, index, index) {
    %one = arith.constant 1 : index
    stream.return %rows, %one, %one : index, index, index
  }
  stream.executable.export public @copy workgroups(%rows: index) -> (index, index, index) {
    %one = arith.constant 1 : index
    stream.return %rows, %one, %one : index, index, index
  }
  builtin.module {
    // Twelve independent chains in registers of 32 bytes, one step for each column. IREE takes a vector apart
    // unless its length is a power of two.
    func.func @narrow(%rows: index, %columns: index, %in: !stream.binding, %out: !stream.binding)
        attributes {translation_info = #as_written} {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %half = arith.constant dense<0.5> : vector<64xf32>
      %also_half = arith.constant dense<0.5> : vector<32xf32>
      %beyond = arith.constant 64 : index
      %row = stream.dispatch.workgroup.id[0] : index
      %x = stream.binding.subspan %in[%zero] : !stream.binding -> memref<?x?xf32>{%rows, %columns}
      %y = stream.binding.subspan %out[%zero] : !stream.binding -> memref<?x192xf32>{%rows}
      %a = vector.load %x[%row, %zero] : memref<?x?xf32>, vector<64xf32>
      %b = vector.load %x[%row, %beyond] : memref<?x?xf32>, vector<32xf32>
      %last:2 = scf.for %step = %zero to %columns step %one iter_args(%eight = %a, %four = %b)
          -> (vector<64xf32>, vector<32xf32>) {
        %next_eight = vector.fma %eight, %half, %half : vector<64xf32>
        %next_four = vector.fma %four, %also_half, %also_half : vector<32xf32>
        scf.yield %next_eight, %next_four : vector<64xf32>, vector<32xf32>
      }
      vector.store %last#0, %y[%row, %zero] : memref<?x192xf32>, vector<64xf32>
      vector.store %last#1, %y[%row, %beyond] : memref<?x192xf32>, vector<32xf32>
      return
    }
    // The same for registers of 64 bytes.
    func.func @wide(%rows: index, %columns: index, %in: !stream.binding, %out: !stream.binding)
        attributes {translation_info = #as_written} {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %half = arith.constant dense<0.5> : vector<128xf32>
      %also_half = arith.constant dense<0.5> : vector<64xf32>
      %beyond = arith.constant 128 : index
      %row = stream.dispatch.workgroup.id[0] : index
      %x = stream.binding.subspan %in[%zero] : !stream.binding -> memref<?x?xf32>{%rows, %columns}
      %y = stream.binding.subspan %out[%zero] : !stream.binding -> memref<?x192xf32>{%rows}
      %a = vector.load %x[%row, %zero] : memref<?x?xf32>, vector<128xf32>
      %b = vector.load %x[%row, %beyond] : memref<?x?xf32>, vector<64xf32>
      %last:2 = scf.for %step = %zero to %columns step %one iter_args(%eight = %a, %four = %b)
          -> (vector<128xf32>, vector<64xf32>) {
        %next_eight = vector.fma %eight, %half, %half : vector<128xf32>
        %next_four = vector.fma %four, %also_half, %also_half : vector<64xf32>
        scf.yield %next_eight, %next_four : vector<128xf32>, vector<64xf32>
      }
      vector.store %last#0, %y[%row, %zero] : memref<?x192xf32>, vector<128xf32>
      vector.store %last#1, %y[%row, %beyond] : memref<?x192xf32>, vector<64xf32>
      return
    }
    func.func @read(%rows: index, %columns: index, %in: !stream.binding, %out: !stream.binding)
        attributes {translation_info = #as_written} {
      %zero = arith.constant 0 : index
      %width = arith.constant 64 : index
      %none = arith.constant dense<0.0> : vector<64xf32>
      %row = stream.dispatch.workgroup.id[0] : index
      %x = stream.binding.subspan %in[%zero] : !stream.binding -> memref<?x?xf32>{%rows, %columns}
      %y = stream.binding.subspan %out[%zero] : !stream.binding -> memref<?x192xf32>{%rows}
      %last = scf.for %column = %zero to %columns step %width iter_args(%sums = %none) -> vector<64xf32> {
        %part = vector.load %x[%row, %column] : memref<?x?xf32>, vector<64xf32>
        %next = arith.addf %sums, %part : vector<64xf32>
        scf.yield %next : vector<64xf32>
      }
      vector.store %last, %y[%row, %zero] : memref<?x192xf32>, vector<64xf32>
      return
    }
    // Without the addition this could become a memcpy, whose stores bypass the cache.
    func.func @copy(%rows: index, %columns: index, %in: !stream.binding, %out: !stream.binding)
        attributes {translation_info = #as_written} {
      %zero = arith.constant 0 : index
      %width = arith.constant 64 : index
      %row = stream.dispatch.workgroup.id[0] : index
      %x = stream.binding.subspan %in[%zero] : !stream.binding -> memref<?x?xf32>{%rows, %columns}
      %y = stream.binding.subspan %out[%zero] : !stream.binding -> memref<?x?xf32>{%rows, %columns}
      scf.for %column = %zero to %columns step %width {
        %part = vector.load %x[%row, %column] : memref<?x?xf32>, vector<64xf32>
        %twice = arith.addf %part, %part : vector<64xf32>
        vector.store %twice, %y[%row, %column] : memref<?x?xf32>, vector<64xf32>
      }
      return
    }
  }
}

func.func @narrow(%x: !rows) -> tensor<?x192xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = tensor.dim %x, %zero : !rows
  %columns = tensor.dim %x, %one : !rows
  %y = flow.dispatch @limits::@narrow[%rows](%rows, %columns, %x) : (index, index, !rows{%rows, %columns}) -> tensor<?x192xf32>{%rows}
  return %y : tensor<?x192xf32>
}

func.func @wide(%x: !rows) -> tensor<?x192xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = tensor.dim %x, %zero : !rows
  %columns = tensor.dim %x, %one : !rows
  %y = flow.dispatch @limits::@wide[%rows](%rows, %columns, %x) : (index, index, !rows{%rows, %columns}) -> tensor<?x192xf32>{%rows}
  return %y : tensor<?x192xf32>
}

func.func @read(%x: !rows) -> tensor<?x192xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = tensor.dim %x, %zero : !rows
  %columns = tensor.dim %x, %one : !rows
  %y = flow.dispatch @limits::@read[%rows](%rows, %columns, %x) : (index, index, !rows{%rows, %columns}) -> tensor<?x192xf32>{%rows}
  return %y : tensor<?x192xf32>
}

func.func @copy(%x: !rows) -> !rows {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = tensor.dim %x, %zero : !rows
  %columns = tensor.dim %x, %one : !rows
  %y = flow.dispatch @limits::@copy[%rows](%rows, %columns, %x) : (index, index, !rows{%rows, %columns}) -> !rows{%rows, %columns}
  return %y : !rows
}
