# Built as a user would build them: against the shared library and its one header.
foreach example : ['caller', 'worker']
  executable(example, example + '.c', dependencies: libstepchain)
endforeach
executable('order-stock', 'order/stock.c', dependencies: [libstepchain, cjson])
