# Vigia alerts on its own cases. These rules are for what it cannot tell you itself, and for trends.
groups:
  - name: vigia
    rules:
      - alert: VigiaDown
        expr: absent(vigia_store_up) or vigia_store_up == 0
        for: 2m
        annotations: { summary: Vigia or one of its stores is not answering }
      - alert: VigiaStoreReadOnly
        expr: vigia_store_writable == 0
        for: 2m
        annotations: { summary: "{{ $labels.store }} takes no writes" }
      - alert: VigiaRoleMissing
        expr: vigia_role_processes == 0
        for: 2m
        annotations: { summary: "No {{ $labels.role }} process is running" }
      - alert: VigiaWatchdogStopped
        expr: time() - vigia_last_watchdog_timestamp_seconds > 900
        annotations: { summary: No scheduler is running and so no case is being raised }
      - alert: VigiaQueueStalled
        expr: vigia_queue_oldest_waiting_seconds > 300
        for: 5m
        annotations: { summary: "Jobs are waiting in {{ $labels.queue }}" }
      - alert: VigiaWebhookSilent
        expr: vigia_webhook_ruler_used_ratio >= 1
        annotations: { summary: PIED has probably switched the webhook off }
      - alert: VigiaPaymentUnknownPastDeadline
        expr: vigia_payments_oldest_ambiguous_seconds > 1800
        annotations: { summary: Money has been in an unknown state for over 30 minutes }
      - alert: VigiaAutoResolutionLow
        expr: vigia_payments_auto_resolution_ratio <= 0.99
        for: 1h
        annotations: { summary: Too many ambiguous payments need a person or miss their deadline }
      - alert: VigiaDuplicateCharge
        expr: delta(vigia_payments_duplicates[1h]) > 0
        annotations: { summary: A customer was charged twice }
