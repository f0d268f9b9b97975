{
  "launchers": [
    "cd0919a5b602d3a0c6016ec12dfecc6de975226ce7d02d4bfd3cc8a5e6a281fc"
  ],
  "launchers_signature": "600c0c000eb19dab2bdb3298d279afc46446ed09bc2718de5bbaf2e6fceb4fb9526d3634c33c9b25bff583c374e3046c49b236351b6efed5e906449a46741f01",
  "policy_signature": "28e8f64f7a66dc0a620eff495b29f909edf5631f28c64afe7b8a218a6cbe4b28d5188a16e008db7cd23f91fe11ee8e162a7f90f092b338e872ec4b0ee7a9050c",
  "version": 1
}
