# Splits DNA into AT-rich and GC-rich stretches of about 2,000 bases.
states: [at_rich, gc_rich]

transitions:
  at_rich: {at_rich: 0.9995, gc_rich: 0.0005}
  gc_rich: {at_rich: 0.0005, gc_rich: 0.9995}

emissions:
  at_rich: {A: 0.3, C: 0.2, G: 0.2, T: 0.3}
  gc_rich: {A: 0.22, C: 0.28, G: 0.28, T: 0.22}
