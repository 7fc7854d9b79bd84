# SPDX-License-Identifier: BSD-2-Clause
%YAML 1.2
---
$id: http://devicetree.org/schemas/hspv.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Partitions of libhspv, which extend the domains of OpenSBI

maintainers:
  - The libhspv project <libhspv@example.invalid>

description:
  The names and types of a configuration, which docs/binding.md explains. A
  schema cannot tell a near miss from a stranger, so it refuses any unknown
  property that has no vendor's prefix. Whether a configuration fits its board
  is for hspv check to say.

select:
  anyOf:
    - properties:
        compatible:
          contains:
            pattern: '^opensbi,(domain|config$)|^hspv,(link|network|doorbell)$'
      required: [compatible]
    - properties:
        $nodename:
          const: opensbi-domains
    - required: [opensbi-domain]
    - required: ['hspv,dma-master']
    - required: ['hspv,cache-masters']

# dt-schema decodes a DTB by the types that it finds here. The rules below say
# which kind of node takes which.
properties:
  compatible: true

  hspv,acknowledged:
    $ref: /schemas/types.yaml#/definitions/string-array
    description: Warnings that are known, each as CODE or CODE:/PATH.
    items:
      pattern: '^[a-z][a-z0-9-]*(:/.*)?$'
  hspv,pmp-entries:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: Plan for this many PMP entries, if the harts have more.
  hspv,pmp-granule:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: Plan for this granule in bytes, if the harts' is finer.
    minItems: 1
    maxItems: 2
  hspv,firmware-size:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: RAM kept for the firmware and its plan.
    minItems: 1
    maxItems: 2
  hspv,emulated:
    type: boolean
    description: Cache and MPU registers may read as zero.
  hspv,dram-segments:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: The values of PolarFire's SEG registers.
    minItems: 6
    maxItems: 6
  hspv,sealed-plan:
    $ref: /schemas/types.yaml#/definitions/uint8-array
    description: The finished plan, as hspv seal writes it.
  hspv,cache-ways:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: The cache ways that may be shared out.

  cold-boot-harts:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description: The harts that may cold-boot OpenSBI.
  heap-size:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: The size of OpenSBI's heap.
  system-suspend-test:
    type: boolean
    description: Has no effect.

  base:
    $ref: /schemas/types.yaml#/definitions/uint64
    description: The region's address.
  order:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: The region's size, as a power of two.
    maximum: 64
  hspv,size:
    $ref: /schemas/types.yaml#/definitions/uint64
    description: The region's size, in place of order.
  mmio:
    type: boolean
    description: The region is not RAM.
  devices:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description: Devices that go with the region.
  hspv,shared:
    type: boolean
    description: Several partitions may list the region.
  hspv,scratchpad:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: The cache ways that are pinned as this region.

  possible-harts:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description: The partition's harts.
  boot-hart:
    $ref: /schemas/types.yaml#/definitions/phandle
    description: The hart that starts.
  regions:
    $ref: /schemas/types.yaml#/definitions/uint32-matrix
    description: Its regions.
    items:
      items:
        - description: A region's phandle.
        - description: The partition's rights to it.
          maximum: 0x3f
  root-regions-inheritance:
    $ref: /schemas/types.yaml#/definitions/string
    description: The root domain's regions never reach a partition.
    const: m-only
  possible-devices:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description: Its devices.
  next-addr:
    $ref: /schemas/types.yaml#/definitions/uint64
    description: Its entry.
  next-arg1:
    $ref: /schemas/types.yaml#/definitions/uint64
    description: What it gets in a1.
  next-mode:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: 1 for S-mode, or 0 for U-mode.
    enum: [0, 1]
  system-reset-allowed:
    type: boolean
    description: Its reset calls act on the whole machine.
  system-suspend-allowed:
    type: boolean
    description: Has no effect.
  cache-partitions:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: Its ways of the last-level cache.
  hspv,owns-remainder:
    type: boolean
    description: It gets what nobody else has.
  hspv,direct-devices:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description: Its devices that must always have a PMP entry.
  hspv,fixed-pmp:
    type: boolean
    description: Its PMP entries never change, and devices without one are mediated.
  hspv,blank-foreign-devices:
    type: boolean
    description: Devices of others read as zero and ignore writes.
  hspv,interrupts:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: Further interrupt sources.
  hspv,private-setipnum:
    type: boolean
    description: No other partition gets the APLIC's setipnum page.
  hspv,bootargs:
    $ref: /schemas/types.yaml#/definitions/string
    description: Its kernel command line.
  hspv,initrd:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: The address and the size of its initrd, in two cells each.
    minItems: 4
    maxItems: 4
  hspv,image:
    $ref: /schemas/types.yaml#/definitions/phandle
    description: The region with the image to load at each start.
  hspv,key:
    $ref: /schemas/types.yaml#/definitions/string
    description: The key in /signature that must have signed each image.
  hspv,on-fault:
    description: What a fault does to it.
    enum: [halt, restart]
  hspv,restart-limit:
    $ref: /schemas/types.yaml#/definitions/uint32
    description: How often it restarts after faults.
  hspv,watchdog-ms:
    description: The period of its watchdog.
    minimum: 1
  hspv,watchdog-warning-ms:
    description: How long before that period ends it gets an NMI.
    minimum: 0
  hspv,manages:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description: The partitions that it may watch, stop, load and start.
  hspv,nmi-devices:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description: Its devices whose interrupts arrive as NMIs.
  hspv,paged:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description: What is paged, and through what.
    items:
      - items:
          - description: One of its regions.
          - description: The trusted memory.
  hspv,pinned:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description: Regions that never leave the trusted memory.
  hspv,guest-harts:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: The hart IDs that its guest takes itself to have.
  hspv,machine-mode:
    type: boolean
    description: Its guest is an M-mode program, and is run deprivileged.
  hspv,guest-base:
    $ref: /schemas/types.yaml#/definitions/uint64
    description: Where an M-mode guest sees its first executable region.
  hspv,patch-code:
    type: boolean
    description: An M-mode guest's instructions are rewritten when they first trap.

  hspv,ends:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description: The two partitions of a link, a network or a doorbell.
    minItems: 2
    maxItems: 2
    items:
      maxItems: 1
  hspv,console:
    $ref: /schemas/types.yaml#/definitions/phandle-array
    description: The ends for which the link is the stdout-path.
  hspv,addresses:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: The address of each end, in two cells each.
    minItems: 4
    maxItems: 4
  hspv,sources:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: The interrupt number of each end.
    minItems: 2
    maxItems: 2
    items:
      minimum: 1
      maximum: 1023
  hspv,budgets:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: The frames that each end of a network may copy in one trap.
    minItems: 2
    maxItems: 2
    items:
      minimum: 1
      maximum: 16

  opensbi-domain:
    $ref: /schemas/types.yaml#/definitions/phandle
    description: In a CPU node, its partition.
  hspv,dma-master:
    $ref: /schemas/types.yaml#/definitions/string-array
    description: In a device, the masters of the SoC's filter that it uses.
  hspv,cache-masters:
    $ref: /schemas/types.yaml#/definitions/uint32-array
    description: In a CPU node or a device, the indices of its way masks.

allOf:
  - if:
      anyOf:
        - properties:
            $nodename:
              const: opensbi-domains
        - properties:
            compatible:
              contains:
                pattern: '^opensbi,domain'
          required: [compatible]
    then:
      properties:
        compatible:
          contains:
            enum:
              - opensbi,domain,config
              - opensbi,domain,memregion
              - opensbi,domain,instance
      required: [compatible]

  - if:
      properties:
        compatible:
          contains:
            const: opensbi,domain,config
      required: [compatible]
    then:
      properties:
        compatible: true
        system-suspend-test: true
        hspv,acknowledged: true
        hspv,pmp-entries: true
        hspv,pmp-granule: true
        hspv,firmware-size: true
        hspv,emulated: true
        hspv,dram-segments: true
        hspv,cache-ways: true
        hspv,sealed-plan: true
      # The standard names, and those of any vendor that is no slip for hspv.
      patternProperties: &foreign
        '^(\$nodename|phandle|status|label|#(address|size)-cells|bootph-.*)$': true
        '^(?![hspv]{3,5},)[^,]+,': true
      additionalProperties:
        type: object

  - if:
      properties:
        compatible:
          contains:
            const: opensbi,config
      required: [compatible]
    then:
      properties:
        compatible: true
        cold-boot-harts: true
        heap-size: true
        system-suspend-test: true
      patternProperties: *foreign
      additionalProperties:
        type: object

  - if:
      properties:
        compatible:
          contains:
            const: opensbi,domain,memregion
      required: [compatible]
    then:
      properties:
        compatible: true
        base: true
        order: true
        mmio: true
        devices: true
        hspv,size: true
        hspv,shared: true
        hspv,scratchpad: true
      patternProperties: *foreign
      additionalProperties:
        type: object
      required: [base]
      oneOf:
        - required: [order]
        - required: ['hspv,size']

  - if:
      properties:
        compatible:
          contains:
            const: opensbi,domain,instance
      required: [compatible]
    then:
      properties:
        compatible: true
        possible-harts: true
        boot-hart: true
        regions: true
        root-regions-inheritance: true
        possible-devices: true
        next-addr: true
        next-arg1: true
        next-mode: true
        system-reset-allowed: true
        system-suspend-allowed: true
        cache-partitions: true
        hspv,owns-remainder: true
        hspv,direct-devices: true
        hspv,fixed-pmp: true
        hspv,blank-foreign-devices: true
        hspv,interrupts: true
        hspv,private-setipnum: true
        hspv,bootargs: true
        hspv,initrd: true
        hspv,image: true
        hspv,key: true
        hspv,on-fault: true
        hspv,restart-limit: true
        hspv,watchdog-ms: true
        hspv,watchdog-warning-ms: true
        hspv,manages: true
        hspv,nmi-devices: true
        hspv,paged: true
        hspv,pinned: true
        hspv,guest-harts: true
        hspv,machine-mode: true
        hspv,guest-base: true
        hspv,patch-code: true
      dependencies:
        hspv,guest-base: ['hspv,machine-mode']
        hspv,patch-code: ['hspv,machine-mode']
      patternProperties: *foreign
      additionalProperties:
        type: object

  - if:
      properties:
        compatible:
          contains:
            const: hspv,link
      required: [compatible]
    then:
      properties:
        compatible: true
        hspv,ends: true
        hspv,console: true
        hspv,addresses: true
        hspv,sources: true
      patternProperties: *foreign
      additionalProperties:
        type: object
      required: ['hspv,ends']

  - if:
      properties:
        compatible:
          contains:
            const: hspv,network
      required: [compatible]
    then:
      properties:
        compatible: true
        hspv,ends: true
        hspv,addresses: true
        hspv,sources: true
        hspv,budgets: true
      patternProperties: *foreign
      additionalProperties:
        type: object
      required: ['hspv,ends']

  - if:
      properties:
        compatible:
          contains:
            const: hspv,doorbell
      required: [compatible]
    then:
      properties:
        compatible: true
        hspv,ends: true
        hspv,addresses: true
        hspv,sources: true
      patternProperties: *foreign
      additionalProperties:
        type: object
      required: ['hspv,ends']

additionalProperties: true

examples:
  - |
    opensbi-domains {
        compatible = "opensbi,domain,config";

        rt_ram: rt-ram {
            compatible = "opensbi,domain,memregion";
            base = <0x0 0x90000000>;
            order = <24>;
        };
        rt {
            compatible = "opensbi,domain,instance";
            possible-harts = <&cpu3>;
            regions = <&rt_ram 0x38>;
        };
        linux {
            compatible = "opensbi,domain,instance";
            hspv,owns-remainder;
        };
    };
